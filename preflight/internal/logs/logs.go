// Package logs finds the symptoms of a failed offline install in whatever an operator pastes.
//
// A log is cut into statements: events, log entries and described objects. Each is searched by itself, with
// its white space squeezed out. The known wordings are data, in leads.go and signs.go.
package logs

import (
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// Symptom is one passage that shows something wrong.
type Symptom struct {
	Cause Cause
	// Pull is set for a failed pull, and Sandbox if that was for a pod's sandbox.
	Pull, Sandbox bool
	Image         ref.Ref // if the passage names one
	// Host is the registry that failed, where that is a mirror or no image is named.
	Host  string
	Quote Quote
	// Windows is the passage that shows the pod to be on a Windows node, where Cause is WindowsNode.
	Windows Quote
	// Mended is set for a failed pull if the text goes on to show that the same pod got the image.
	Mended bool

	subject subject
	waiting bool // it is the pod's present state, and no event of its past
}

// Read returns the symptoms in a log, in its order.
func Read(log string) []Symptom {
	r := reader{
		meantForWindows: map[int]bool{},
		gotAnImage:      map[subject]bool{},
		lastPulled:      map[podImage]int{},
	}
	for s := range statements(log) {
		r.read(s)
	}
	r.markMended()
	r.blameWindows()
	return r.symptoms
}

// reader holds what the statements so far have shown.
type reader struct {
	symptoms []Symptom

	object       int       // counts the objects that `describe` has printed
	objectImages []ref.Ref // of the object being described

	gotAnImage map[subject]bool
	lastPulled map[podImage]int // how many symptoms came before the last successful pull

	windowsSigns    []windowsSign // the first of each kind for each subject
	meantForWindows map[int]bool  // by object
}

func (r *reader) read(s *statement) {
	if describedObject.MatchString(s.raw) {
		r.object++
		r.objectImages = nil
	}
	if s.selectsWindows() {
		r.meantForWindows[r.object] = true
	}
	if strings.HasPrefix(s.text, "normalpulled") {
		r.notePulled(s)
	}
	r.noteWindowsPath(s)

	found := r.symptomsOf(s)
	if len(found) == 0 {
		return
	}
	about := r.subjectOf(s)
	for _, symptom := range found {
		symptom.subject = about
		r.symptoms = append(r.symptoms, symptom)
	}
}

func (r *reader) symptomsOf(s *statement) []Symptom {
	pulls := s.failedPulls()
	pulls = append(pulls, s.unavailableImages()...)
	pulls = append(pulls, r.readContainers(s)...)
	return append(pulls, r.otherSymptoms(s, pulls)...)
}

// subject is what a statement is about, as far as it says.
type subject struct {
	object    int // as reader counts them
	pod, node string
}

var (
	podName  = regexp.MustCompile(`\bpod(?:/|=\\*"[a-z0-9-]+/)([a-z0-9.-]+)`)
	nodeName = regexp.MustCompile(`\bkubelet, +([a-z0-9.-]+)`)
)

func (r *reader) subjectOf(s *statement) subject {
	return subject{object: r.object, pod: submatch(podName, s.raw), node: submatch(nodeName, s.raw)}
}

// sharesNodeWith reports whether two statements name one node, or are about one pod.
func (a subject) sharesNodeWith(b subject) bool {
	if a.node != "" && a.node == b.node {
		return true
	}
	return a.object == b.object && compatible(a.pod, b.pod) && compatible(a.node, b.node)
}

// compatible reports whether two names are the same where both are given.
func compatible(a, b string) bool {
	return a == b || a == "" || b == ""
}

// submatch returns the first group of a pattern's first match, or "".
func submatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// hasName reports whether an image is known.
func hasName(image ref.Ref) bool { return image != ref.Ref{} }
