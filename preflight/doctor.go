package preflight

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/preflight/internal/logs"
)

// Doctor names the causes of the failures that the logs show. Repeats are one problem.
func Doctor(all ...Log) Report {
	failures, mended := collectFailures(all)
	failures = mergePartial(failures)

	report := newReport()
	for _, f := range failures {
		for _, problem := range f.problems() {
			report.addCounted(problem)
		}
	}
	report.addVague(failures, len(mended) > 0)
	for _, image := range mended {
		report.notef("a pod failed to pull %s at first, and got it later", image)
	}
	slices.SortStableFunc(report.Problems, func(a, b Problem) int { return cmp.Compare(a.order(), b.order()) })
	return report
}

// order puts the pause image first, since nothing else matters on a node that cannot start a sandbox.
func (p Problem) order() int {
	if p.Code == PauseUnreachable {
		return 0
	}
	return 1
}

// addCounted adds a problem. A pause image that fails in several ways has one PauseUnreachable for them all.
func (r *Report) addCounted(problem Problem) {
	if problem.Code == PauseUnreachable {
		for i, known := range r.Problems {
			if known.Code == PauseUnreachable && known.Image == problem.Image {
				r.Problems[i].Count += problem.Count
				return
			}
		}
	}
	r.Problems = append(r.Problems, problem)
}

// failure is a symptom and its repeats.
type failure struct {
	cause    logs.Cause
	image    ref.Ref
	host     string // the registry that failed, if the text names it
	sandbox  bool
	count    int
	evidence []Evidence // of the first symptom
}

// collectFailures gathers the symptoms that have the same cause and image. mended are the images that a pod
// failed to pull and then got, sorted.
func collectFailures(all []Log) (failures []*failure, mended []ref.Ref) {
	type key struct {
		cause logs.Cause
		image ref.Ref
	}
	byKey := map[key]*failure{}
	isMended := map[ref.Ref]bool{}
	for _, log := range all {
		for _, symptom := range logs.Read(log.Text) {
			if symptom.Mended {
				isMended[symptom.Image] = true
				continue
			}
			f, ok := byKey[key{symptom.Cause, symptom.Image}]
			if !ok {
				f = newFailure(log.Name, symptom)
				byKey[key{f.cause, f.image}] = f
				failures = append(failures, f)
			}
			f.count++
			f.sandbox = f.sandbox || symptom.Sandbox
		}
	}
	return failures, slices.SortedFunc(maps.Keys(isMended), ref.Compare)
}

func newFailure(file string, symptom logs.Symptom) *failure {
	evidence := []Evidence{{File: file, Line: symptom.Quote.Line, Text: symptom.Quote.Text}}
	if symptom.Windows.Text != "" {
		evidence = append(evidence, Evidence{File: file, Line: symptom.Windows.Line, Text: symptom.Windows.Text})
	}
	return &failure{
		cause:    symptom.Cause,
		image:    symptom.Image,
		host:     cmp.Or(symptom.Host, symptom.Image.Host),
		evidence: evidence,
	}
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
		} else if !hasName(f.image) {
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

// problems returns nothing for a failure that says little by itself.
func (f *failure) problems() []Problem {
	found, known := diagnoses[f.cause]
	if !known {
		return nil
	}
	if f.mayBeSitesOwnOutage() {
		found = siteUnreachable
	}
	problem := Problem{
		Code:     found.code,
		Image:    f.image,
		Message:  f.fillIn(found.message),
		Fix:      f.fillIn(found.fix),
		Evidence: f.evidence,
		Count:    f.count,
	}
	if f.sandbox {
		return f.sandboxProblems(problem)
	}
	return []Problem{problem}
}

// mayBeSitesOwnOutage reports whether the host that did not answer may be the site's registry.
func (f *failure) mayBeSitesOwnOutage() bool {
	return f.cause == logs.Unreachable && !runtimes.OnInternet(f.host)
}

// fillIn puts the failure's image and host in a text of a diagnosis.
func (f *failure) fillIn(text string) string {
	return strings.NewReplacer(
		"--image {image}", "--image "+cmp.Or(f.image.String(), "REF"),
		"{image}", cmp.Or(f.image.String(), "an image"),
		"{host}", cmp.Or(f.host, "the registry"),
	).Replace(text)
}

// sandboxProblems says that no pod can start. The pull's own problem follows if it needs a fix of its own.
func (f *failure) sandboxProblems(pull Problem) []Problem {
	const noPodStarts = "no pod can start on this node, because its runtime cannot pull the pause image"
	pause := pull
	pause.Code = PauseUnreachable
	if pull.Code == ImageUnreachable {
		pause.Message = noPodStarts + ": " + pull.Message + ". " + runtimeChooses
		pause.Fix = pauseFix
		if f.mayBeSitesOwnOutage() {
			pause.Fix = pull.Fix + "; if the name is wrong, " + pauseFix
		}
		return []Problem{pause}
	}
	pause.Message = noPodStarts + ". " + runtimeChooses
	pause.Fix = "mend the " + string(pull.Code) + " problem of this image; " +
		"if it is not the image that you meant, " + pauseFix
	if pull.Code == Unauthorized {
		pull.Fix = "the kubelet's credentials and pull secrets do not cover the pause image: " +
			"give the runtime a login with '" + anyConfigCommand + " --pull-authfile FILE'"
	}
	return []Problem{pause, pull}
}
