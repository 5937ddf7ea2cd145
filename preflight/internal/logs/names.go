package logs

// This file finds where an image's name ends, in text that may be wrapped anywhere or cut short.

import "strings"

const (
	quotes = `"'`
	// digestLength is the number of digits in a SHA-256 digest.
	digestLength = 64
	// widestSpace is the most white space that parts two words on a line. More is a wrapped line's indentation.
	widestSpace = 2
)

// nameAt returns the name that starts at a place, and where it ends. The name is "" if it may be cut short.
func (s *statement) nameAt(start int) (name string, end int) {
	if s.isQuote(start) {
		return s.quotedNameAt(start)
	}
	// kubeadm once put it in brackets.
	if s.isOneOf(start, "[") {
		start++
	}
	end = s.wordEnd(start)
	for s.isNameByte(end) && s.nameGoesOn(start, end) {
		end = s.wordEnd(end)
	}
	return s.bareName(start, end), end
}

// quotedNameAt reads a name in quotes, which may be broken anywhere.
func (s *statement) quotedNameAt(start int) (name string, end int) {
	for s.isQuote(start) {
		start++
	}
	end = start
	for s.isNameByte(end) {
		end++
	}
	if !s.isQuote(end) {
		return "", end // cut short
	}
	return s.exact[start:end], end + 1
}

// nameGoesOn reports whether a name with no quotes takes in the word after the white space at gap.
func (s *statement) nameGoesOn(start, gap int) bool {
	name := s.text[start:gap]
	if isIncomplete(name) {
		return true
	}
	nextEnd := s.wordEnd(gap)
	next := s.text[gap:nextEnd]
	// A colon either ends the name, or comes before its tag.
	tagFollows := !hasVersion(name) && startsVersion(next)
	if strings.HasSuffix(name, ":") && !tagFollows {
		return false
	}
	// In an error a name is followed by punctuation, so a word without any is prose.
	isPunctuated := strings.HasSuffix(next, ":") || s.isOneOf(nextEnd, `",`)
	if !isPunctuated {
		return false
	}
	isWrapped := s.startsLine(gap) || len(s.gap(gap)) > widestSpace
	return isWrapped || !hasVersion(name)
}

// isIncomplete reports whether a name cannot end where it does.
func isIncomplete(name string) bool {
	_, digits, isPinned := strings.Cut(lastPart(name), "sha256:")
	if isPinned && len(digits) < digestLength {
		return true
	}
	return strings.ContainsAny(name[len(name)-1:], "/-@")
}

// hasVersion reports whether a name plainly has its tag or digest. With no slash, one colon may be a port's.
func hasVersion(name string) bool {
	last := lastPart(name)
	if strings.Count(last, ":") > 1 {
		return true
	}
	return strings.Contains(name, "/") && strings.Contains(strings.TrimSuffix(last, ":"), ":")
}

// lastPart returns what follows the last slash.
func lastPart(name string) string {
	return name[strings.LastIndexByte(name, '/')+1:]
}

func startsVersion(word string) bool {
	word = strings.TrimPrefix(word, "v")
	if word == "" {
		return false
	}
	return isDigit(word[0]) || strings.HasPrefix(word, "latest")
}

// bareName returns a name that has no quotes, or "" if it may be cut short, as journalctl and its pager cut
// long lines.
func (s *statement) bareName(start, end int) string {
	if start == end {
		return ""
	}
	name := s.exact[start:end]
	if strings.HasSuffix(name, "...") {
		return ""
	}
	after := s.raw[s.rawOffsets[end-1]+1:]
	cutMarkFollows := strings.HasPrefix(after, ">") || strings.HasPrefix(after, "…")
	if cutMarkFollows && !strings.HasSuffix(name, ":") {
		return ""
	}
	return strings.TrimRight(name, ":.")
}

// wordEnd returns the end of the unbroken characters of a name that begin at start.
func (s *statement) wordEnd(start int) int {
	if !s.isNameByte(start) {
		return start
	}
	end := start + 1
	for s.isNameByte(end) && s.gap(end) == "" {
		end++
	}
	return end
}

// isNameByte reports whether there is a byte at i, and an image's name can hold it.
func (s *statement) isNameByte(i int) bool {
	if i >= len(s.text) {
		return false
	}
	c := s.text[i]
	isLetter := 'a' <= c && c <= 'z'
	return isLetter || isDigit(c) || s.isOneOf(i, "._-/:@")
}

func (s *statement) isQuote(i int) bool { return s.isOneOf(i, quotes) }

// isOneOf reports whether there is a byte at i, and it is among the given ones.
func (s *statement) isOneOf(i int, bytes string) bool {
	return i < len(s.text) && strings.IndexByte(bytes, s.text[i]) >= 0
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
