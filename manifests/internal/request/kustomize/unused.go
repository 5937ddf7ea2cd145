package kustomize

import (
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// askAboutUnused looks at the rest of a kustomization's folder once the scan knows what else has been read.
func (r *request) askAboutUnused(k *kustomization, out *source.Found) {
	if k.env.Rereading {
		return
	}
	report := func(out *source.Found) { r.reportUnused(k, out) }
	out.Ask(source.Task{Name: "unused in " + k.folder.Path, At: source.Review, Run: report})
}

// reportUnused reports the files that no build reads and that call for an image. Something else may apply them.
func (r *request) reportUnused(k *kustomization, out *source.Found) {
	for _, in := range k.env.Survey(k.folder, helm.IsChart) {
		if r.isRead(in, k.env) || !callsForImage(in, k.env) {
			continue
		}
		out.Gapf(record.GapUnusedFile, in.Whole(), "no kustomization uses this, so its images are not listed").
			WithFix("if you apply it in another way, name it or its folder as an input; " +
				"if not, leave it out with --skip")
	}
}

func (r *request) isRead(in source.Input, env *source.Env) bool {
	if r.read == nil {
		r.read = map[string]bool{}
		for _, file := range env.SoFar.Read {
			r.read[source.Identity(file.Path)] = true
		}
		for _, chart := range env.SoFar.Charts {
			r.read[source.Identity(chart.Path)] = true
		}
	}
	identity := source.Identity(in.Path)
	return in.Given || r.used[identity] || r.read[identity]
}

func callsForImage(in source.Input, env *source.Env) bool {
	if helm.IsChart(in) {
		return true
	}
	if isKustomization(in.Path) {
		return reachesOut(in, env.Files)
	}
	found := env.Peek(in)
	return len(found.Findings)+len(found.Gaps)+len(found.Requests)+len(found.Errors) > 0
}

// reachesOut reports whether a kustomization brings in images that the files in its own folder do not show.
func reachesOut(in source.Input, files *source.Files) bool {
	file, err := files.Read(in)
	if err != nil {
		return true
	}
	roots, _ := file.Documents()
	for _, root := range roots {
		if !root.Get("helmCharts").Empty() || !root.Get("images").Empty() || findRemote(root, "") != nil {
			return true
		}
	}
	return false
}
