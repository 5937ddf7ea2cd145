package logs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// mention is a lead in a statement.
type mention struct {
	lead  *lead
	rank  rank // the lead's, or rankNoName if the name cannot be read
	start int
	end   int // past the name, so that no word in a name is taken for a reason
	image ref.Ref
	// afterColon is set if the lead goes on from the words before it, as a wrapped error does.
	afterColon bool
}

// mentions returns every lead in the statement, in the order of the text.
func (s *statement) mentions() []mention {
	var found []mention
	for i := range leads {
		found = append(found, s.mentionsOf(&leads[i])...)
	}
	slices.SortFunc(found, func(a, b mention) int { return cmp.Compare(a.start, b.start) })
	return withoutEchoes(found)
}

// withoutEchoes drops a lead that is only a part of the one before it, as "pullimage" is of "failed to pull image".
func withoutEchoes(mentions []mention) []mention {
	var kept []mention
	phraseEnd := 0
	for _, m := range mentions {
		if end := m.start + len(m.lead.phrase); end > phraseEnd {
			kept = append(kept, m)
			phraseEnd = end
		}
	}
	return kept
}

func (s *statement) mentionsOf(l *lead) []mention {
	var found []mention
	searched := 0
	for {
		offset := strings.Index(s.text[searched:], l.phrase)
		if offset < 0 {
			return found
		}
		start := searched + offset
		if m, ok := s.readMention(l, start); ok {
			found = append(found, m)
		}
		searched = start + len(l.phrase)
	}
}

// readMention reads the image of the lead at start. It reports false if the phrase is no lead there.
func (s *statement) readMention(l *lead, start int) (mention, bool) {
	m := mention{lead: l, rank: l.rank, start: start, end: start + len(l.phrase)}
	m.afterColon = strings.HasSuffix(s.text[:start], ":")
	if l.form == nameUnstated {
		return m, true
	}
	name, end, ok := s.mentionedName(m)
	if !ok {
		return mention{}, false
	}
	image, err := ref.Parse(name)
	if err != nil {
		m.rank = rankNoName
		return m, l.countsWithoutName()
	}
	m.image = image
	m.end = end
	return m, true
}

// mentionedName returns the name that goes with a lead, and where it ends. The name may be empty. ok is false
// if the text around the phrase does not have the lead's form.
func (s *statement) mentionedName(m mention) (name string, end int, ok bool) {
	switch m.lead.form {
	case nameInURL:
		return s.nameInURL(m)
	case nameIn:
		return s.versionInRepository(m)
	default:
		return s.followingName(m)
	}
}

// urlLogin keeps a login from being taken for a part of the host, and so from being printed.
const urlLogin = `(?:[^/"]*@)?`

// repositoryURL has two groups: the host and the path.
var repositoryURL = regexp.MustCompile(`https?://` + urlLogin + `([^/"@]+)/v2/([a-z0-9._/-]+)$`)

func (s *statement) nameInURL(m mention) (name string, end int, ok bool) {
	url := repositoryURL.FindStringSubmatch(s.text[max(0, m.start-reach):m.start])
	if url == nil {
		return "", 0, false
	}
	host := strings.Replace(url[1], "registry-1.docker.io", "docker.io", 1)
	version, end := s.nameAt(m.end)
	return withVersion(host+"/"+url[2], version), end, true
}

func (s *statement) versionInRepository(m mention) (name string, end int, ok bool) {
	version, end := s.nameAt(m.end)
	if !strings.HasPrefix(s.text[end:], "in") {
		return "", 0, false
	}
	repository, end := s.nameAt(end + len("in"))
	return withVersion(repository, version), end, true
}

func (s *statement) followingName(m mention) (name string, end int, ok bool) {
	word, end := s.nameAt(m.end)
	if !m.lead.fitsSequel(s.text[end:]) {
		return "", 0, false
	}
	// In prose, and in errors that name no image, an ordinary word comes next.
	looksLikeName := s.isQuote(m.end) || strings.ContainsAny(word, "/:")
	isName := looksLikeName || m.lead.takesBareName
	if !isName || !strings.HasPrefix(s.text[end:], m.lead.nameSequel) {
		return "", end, true
	}
	return word, end, true
}

func withVersion(repository, tagOrDigest string) string {
	if strings.Contains(tagOrDigest, ":") {
		return repository + "@" + tagOrDigest
	}
	return repository + ":" + tagOrDigest
}
