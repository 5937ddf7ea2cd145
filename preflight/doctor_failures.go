package preflight

import (
	"cmp"
	"io"
	"slices"

	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/preflight/internal/logs"
)

// failure is a symptom and its repeats.
type failure struct {
	failureKey
	host     string // the registry that failed, if the text names it
	sandbox  bool
	count    int
	evidence []Evidence // of the first symptom
}

// failureKey is what repeats have in common.
type failureKey struct {
	cause logs.Cause
	image ref.Ref
	helm  bool // it is Helm that has failed, and no node
}

// failureList gathers the symptoms of several logs. The zero value is empty.
type failureList struct {
	failures []*failure
	byKey    map[failureKey]*failure
	mended   map[ref.Ref]bool    // the images that a pod failed to pull and then got
	fetches  map[string]*Problem // by host
}

// read keeps what a log has shown even if it breaks off.
func (l *failureList) read(name string, log io.Reader) error {
	if l.byKey == nil {
		l.byKey = map[failureKey]*failure{}
		l.mended = map[ref.Ref]bool{}
	}
	var fetches logs.Fetches
	symptoms, err := logs.Read(io.TeeReader(log, &fetches))
	l.addFetches(name, fetches.All())
	for _, symptom := range symptoms {
		l.add(name, symptom)
	}
	return err
}

func (l *failureList) add(file string, symptom logs.Symptom) {
	if symptom.Mended {
		l.mended[symptom.Image] = true
		return
	}
	key := failureKey{cause: symptom.Cause, image: symptom.Image, helm: symptom.Helm}
	f, known := l.byKey[key]
	if !known {
		host := cmp.Or(symptom.Host, symptom.Image.Host)
		f = &failure{failureKey: key, host: host, evidence: evidenceOf(file, symptom)}
		l.byKey[key] = f
		l.failures = append(l.failures, f)
	}
	f.count += symptom.Count
	f.sandbox = f.sandbox || symptom.Sandbox
}

func evidenceOf(file string, symptom logs.Symptom) []Evidence {
	evidence := []Evidence{{File: file, Line: symptom.Quote.Line, Text: symptom.Quote.Text()}}
	if symptom.Windows.Line > 0 {
		evidence = append(evidence, Evidence{File: file, Line: symptom.Windows.Line, Text: symptom.Windows.Text()})
	}
	return evidence
}

// mergePartial counts a failure that lacks its cause or its image with the first that has both, and shares the other.
func mergePartial(failures []*failure) []*failure {
	byImage := map[ref.Ref]*failure{}
	byCause := map[logs.Cause]*failure{}
	for _, f := range slices.Backward(failures) {
		if f.isComplete() {
			byImage[f.image] = f
			byCause[f.cause] = f
		}
	}
	var merged []*failure
	for _, f := range failures {
		var complete *failure
		if f.cause == logs.Unstated {
			complete = byImage[f.image]
		} else if !hasName(f.image) && !f.helm {
			complete = byCause[f.cause]
		}
		if complete == nil {
			merged = append(merged, f)
			continue
		}
		complete.count += f.count
		if f.sandbox && f.image == complete.image {
			complete.sandbox = true
		}
	}
	return merged
}

// isComplete reports whether a failure says both what failed and why. kubeadm's warning only names an image.
func (f *failure) isComplete() bool {
	hasReason := f.cause != logs.Unstated && f.cause != logs.KubeadmSandbox
	return hasReason && hasName(f.image)
}
