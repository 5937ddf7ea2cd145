package logs

import (
	"path"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// reach is how far a reason may be from its lead, and a lead from the word "sandbox". The longest errors
// seen, CRI-O's with several mirrors and digests, put about 500 characters between them.
const reach = 800

// failure is a run of mentions that tell of one pull.
type failure struct {
	// head is the first mention. If that names no image, it has the image and rank of the first that does.
	head   mention
	cause  Cause
	end    int  // of the evidence
	proven bool // a mention shows a failure even if no reason follows
}

// failedPulls returns the failed pulls in a statement.
func (s *statement) failedPulls() []Symptom {
	var found []Symptom
	mentions := s.mentions()
	previousEnd := 0
	for len(mentions) > 0 {
		next, rest := s.nextFailure(mentions)
		if next.cause != Unstated || next.proven {
			found = append(found, s.pullSymptom(next, previousEnd))
		}
		previousEnd = max(previousEnd, next.end)
		if len(rest) > 0 {
			previousEnd = min(previousEnd, rest[0].start)
		}
		mentions = rest
	}
	return found
}

// nextFailure gathers the failure that the first mention starts, and returns the mentions after it.
func (s *statement) nextFailure(mentions []mention) (failure, []mention) {
	f := failure{head: mentions[0], end: mentions[0].end}
	for i, m := range mentions {
		if i > 0 && f.endsBefore(m) {
			return f, mentions[i:]
		}
		if hasName(m.image) && !hasName(f.head.image) {
			f.head.image = m.image
			f.head.rank = m.rank
		}
		if hasName(m.image) && m.lead.provesFailure {
			f.proven = true
		}
		if f.cause == Unstated {
			f.cause, f.end = s.reasonAfter(m, mentions[i+1:])
		}
	}
	return f, nil
}

// endsBefore reports whether a mention belongs to another failure.
func (f failure) endsBefore(m mention) bool {
	if m.start-f.end > reach {
		return true
	}
	bothNamed := hasName(m.image) && hasName(f.head.image)
	otherImage := bothNamed && m.image != f.head.image
	wrapped := m.rank > f.head.rank
	if f.cause == Unstated {
		// A wrapped error may spell the name in another way, but a back-off wraps none of another image.
		return otherImage && (!wrapped || f.head.lead.backOff)
	}
	if !wrapped {
		return !f.isRestatedBy(m)
	}
	// CRI-O goes on to say what became of the same image at its other sources.
	return otherImage && path.Base(m.image.Path) != path.Base(f.head.image.Path)
}

// isRestatedBy reports whether a mention only tells of the same pull in the words of the layer below.
func (f failure) isRestatedBy(m mention) bool {
	isSameImage := hasName(m.image) && m.image == f.head.image
	return isSameImage && m.afterColon && m.lead != f.head.lead
}

// pullSymptom describes a failure. The text before previousEnd belongs to an earlier one.
func (s *statement) pullSymptom(f failure, previousEnd int) Symptom {
	start, afterSandboxWord := s.sandboxWordBefore(f.head, previousEnd)
	end := f.end
	if f.cause == Unstated && strings.HasPrefix(s.text[end:], ":") {
		// A reason that is not among the known ones is still the best evidence.
		end = s.lineEnd(end)
	}
	symptom := Symptom{
		Cause:   f.cause,
		Pull:    true,
		Sandbox: afterSandboxWord || f.isRuntimesPausePull(),
		Image:   f.head.image,
		Host:    s.failedHost(f),
		Quote:   s.quote(start, end),
	}
	if s.isHelms(f, previousEnd) {
		return helmSymptom(symptom)
	}
	return symptom
}

// isRuntimesPausePull tells a sandbox's pull by its image. kubeadm pulls a pause image too, but says "pull image"
// when it does, which is a lead of rankPod.
func (f failure) isRuntimesPausePull() bool {
	isPause := path.Base(f.head.image.Path) == "pause"
	return isPause && f.head.rank > rankPod && f.cause == Unreachable
}

// sandboxWordBefore looks for a word that makes a pull the sandbox's. It returns where the evidence starts.
func (s *statement) sandboxWordBefore(head mention, previousEnd int) (start int, found bool) {
	start = head.start
	// The kubelet's words about a container hold, whatever was said of a sandbox before them.
	if head.lead.ofContainer && !strings.Contains(head.image.Path, "pause") {
		return start, false
	}
	from := max(previousEnd, head.start-reach)
	for _, word := range sandboxWords {
		if offset := strings.Index(s.text[from:head.end], word); offset >= 0 {
			found = true
			start = min(start, from+offset)
		}
	}
	return start, found
}

var (
	// mirrorHost has the host in one of two groups: CRI-O's list of mirrors, or the URL that containerd asked.
	mirrorHost = regexp.MustCompile(`mirrorsalsofailed:\[([^/"@]+)/|https?://` + urlLogin + `([^/"@]+)/v2/[^"?]+\?ns=`)
	pingedHost = regexp.MustCompile(`https?://` + urlLogin + `(?:registry-1\.)?([^/"@]+)/v[12]/`)
)

// failedHost returns the registry that a failure is about, unless it is the image's own.
func (s *statement) failedHost(f failure) string {
	if !hasName(f.head.image) {
		return submatch(pingedHost, s.text[max(0, f.head.start-maxQuote/2):f.end])
	}
	if match := mirrorHost.FindStringSubmatch(s.text[f.head.start:f.end]); match != nil {
		return match[1] + match[2]
	}
	return ""
}

// unavailableImages returns the images in the complaint of openshift-ansible's check before an install.
func (s *statement) unavailableImages() []Symptom {
	const complaint = "imagesarenotavailable:"
	start := strings.Index(s.text, complaint)
	if start < 0 {
		return nil
	}
	var found []Symptom
	next := start + len(complaint)
	for next < len(s.text) {
		name, end := s.nameAt(next)
		if image, err := ref.Parse(name); err == nil && strings.Contains(name, "/") {
			found = append(found, Symptom{Pull: true, Image: image, Quote: s.quote(start, end)})
		}
		if !strings.HasPrefix(s.text[end:], ",") {
			break
		}
		next = end + len(",")
	}
	return found
}
