package preflight

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/preflight/internal/logs"
)

// Log is a text that may show why an install failed: a journal, events, `describe` output, a bug report.
type Log struct {
	Name, Text string
}

// Doctor names the causes of the failures that the logs show. Repeats are one problem.
func Doctor(all ...Log) Report {
	var found failureList
	for _, log := range all {
		_ = found.read(log.Name, strings.NewReader(log.Text)) // a string cannot break off
	}
	return found.report(nil)
}

func (l *failureList) report(bundles record.Set) Report {
	failures := mergePartial(l.failures)
	bundled := newBundledImages(bundles)

	report := newReport()
	for _, f := range failures {
		for _, problem := range f.problems(bundled) {
			report.addCounted(problem)
		}
	}
	report.Problems = append(report.Problems, l.fetchProblems()...)
	report.addVague(failures, len(l.mended) > 0)
	for _, image := range slices.SortedFunc(maps.Keys(l.mended), ref.Compare) {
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

// problems returns nothing for a failure that says little by itself.
func (f *failure) problems(bundled bundledImages) []Problem {
	found, known := diagnoses[f.cause]
	if !known {
		return nil
	}
	if f.mayBeSitesOwnOutage() {
		found = siteUnreachable
	}
	if f.helm {
		found = helmDiagnosis(f.cause)
	}
	problem := Problem{
		Code:     found.code,
		Image:    f.image,
		Message:  f.fillIn(found.message),
		Fix:      f.fillIn(found.fix),
		Evidence: f.evidence,
		Count:    f.count,
	}
	bundled.explain(&problem, f.cause)
	if f.sandbox && problem.Code != PauseUnreachable {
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
