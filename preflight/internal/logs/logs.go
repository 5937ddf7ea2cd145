// Package logs finds the symptoms of a failed offline install in whatever an operator pastes.
//
// A log is cut into statements: events, log entries and described objects. Each is searched by itself, with
// its white space squeezed out. The known wordings are data, in leads.go and signs.go.
package logs

import (
	"io"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// Symptom is a passage that shows something wrong, and its repeats.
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
	// Helm is set if the request that failed was Helm's own, for a chart.
	Helm  bool
	Count int

	subject subject
	waiting bool // it is the pod's present state, and no event of its past
}

// Read returns the symptoms in a log, in its order. With an error it returns those that came before it.
func Read(log io.Reader) ([]Symptom, error) {
	r := reader{
		placeOf:         map[repeat]int{},
		meantForWindows: map[int]bool{},
		gotAnImage:      map[subject]bool{},
		lastPulled:      map[podImage]int{},
	}
	err := eachStatement(log, r.read)
	r.markMended()
	r.blameWindows()
	return r.symptoms, err
}

// reader holds what the statements so far have shown.
type reader struct {
	symptoms []Symptom
	placeOf  map[repeat]int // in symptoms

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
		r.add(symptom)
	}
}

// maxSymptoms is how many are kept apart by their pod. A job that is tried anew each minute has no end of pods.
const maxSymptoms = 10_000

// unknownSubject shares a node with no other.
var unknownSubject = subject{object: -1}

// repeat is what two symptoms share if one only repeats the other.
type repeat struct {
	Symptom        // with no quotation
	lastPulled int // a failure after a successful pull is a new one
}

// add only counts a repeat, so that a kubelet which has failed for a week takes no more memory than one failure.
func (r *reader) add(symptom Symptom) {
	if len(r.symptoms) >= maxSymptoms {
		symptom.subject = unknownSubject
	}
	key := repeat{Symptom: symptom, lastPulled: r.lastPulled[podImage{symptom.subject, symptom.Image}]}
	key.Quote = Quote{}
	place, known := r.placeOf[key]
	if !known {
		place = len(r.symptoms)
		r.placeOf[key] = place
		r.symptoms = append(r.symptoms, symptom)
	}
	r.symptoms[place].Count++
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
		return strings.Clone(match[1])
	}
	return ""
}

// hasName reports whether an image is known.
func hasName(image ref.Ref) bool { return image != ref.Ref{} }
