package logs

import (
	"regexp"
	"strings"
)

// networkDetailReach is room for the addresses that stand between "dial tcp" and what went wrong.
const networkDetailReach = 200

var networkDetail = regexp.MustCompile(
	`^[^"]*?(?:nosuchhost|timeout|tohost|unreachable|refused|misbehaving|resolution|tryagain)`)

// reasonAfter looks for the cause between a mention and the next, and returns where the evidence ends.
func (s *statement) reasonAfter(m mention, later []mention) (Cause, int) {
	if m.lead.cause != Unstated {
		return m.lead.cause, m.end
	}
	// A back-off has a reason only if one is joined to it.
	if m.lead.backOff && !strings.HasPrefix(s.text[m.end:], ":") {
		return Unstated, m.end
	}
	start, limit := s.reasonBounds(m, later)
	// gRPC's code says "not found" of a missing platform too, and an image may be called anything.
	passage := blankOut(s.text[start:limit], "code=notfound")
	if hasName(m.image) {
		passage = blankOut(passage, "/"+m.image.Path)
	}
	cause, length := firstReason(passage)
	end := start + length
	switch cause {
	case Unstated:
		end = m.end
	case Unreachable:
		// "dial tcp" is only the start of what the network said.
		end += len(networkDetail.FindString(s.text[end:min(len(s.text), end+networkDetailReach)]))
	case Missing:
		// A pull that fails is wrapped in more words. This is the look-up that follows one.
		if strings.HasSuffix(m.lead.phrase, "sandboximage") && strings.HasPrefix(passage, `:image"`) {
			cause = PauseName
		}
	case RefusedOrMissing:
		if strings.Contains(s.text[end:limit], "nobasicauth") {
			cause = Refused
		}
	}
	return cause, end
}

// reasonBounds returns the part of the text in which a mention's reason may stand: up to the next image's name.
func (s *statement) reasonBounds(m mention, later []mention) (start, limit int) {
	start = m.end
	if m.lead.form == nameUnstated {
		start = m.start // some reasons begin with the lead, as "/v2/: forbidden" does
	}
	limit = min(len(s.text), m.end+reach)
	for _, next := range later {
		if next.start >= start && hasName(next.image) {
			return start, min(limit, next.start)
		}
	}
	return start, limit
}

// blankOut hides a phrase, and leaves all else in its place.
func blankOut(text, phrase string) string {
	return strings.ReplaceAll(text, phrase, strings.Repeat("_", len(phrase)))
}
