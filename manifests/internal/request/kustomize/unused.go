package kustomize

import (
	"context"
	"slices"

	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// askAboutUnused looks at the rest of a kustomization's folder once the scan knows what else has been read.
func askAboutUnused(env *source.Env, folder source.Input, out *source.Found) {
	if !env.Rereading {
		out.Ask(&unused{folders: []source.Input{folder}})
	}
}

// unused reports the files that no build reads and that call for an image. Something else may apply them.
// It is a batch, so that it looks at each file once.
type unused struct{ folders []source.Input }

func (u *unused) Key() string { return "unused files" }

func (u *unused) Stage() source.Stage { return source.Review }

func (u *unused) Join(later source.Request) {
	u.folders = append(u.folders, later.(*unused).folders...)
}

func (u *unused) Resolve(_ context.Context, env *source.Env, out *source.Found) error {
	seen := identitiesRead(env.SoFar)
	for _, folder := range u.folders {
		for _, in := range env.Survey(folder, helm.IsChart) {
			identity := source.Identity(in.Path)
			if !in.Given && !seen[identity] && callsForImage(in, env) {
				out.Gapf(record.GapUnusedFile, in.Whole(), "no kustomization uses this, so its images are not listed").
					WithFix("if you apply it in another way, name it or its folder as an input; " +
						"if not, leave it out with --skip")
			}
			seen[identity] = true
		}
	}
	return nil
}

// identitiesRead returns those of the files that the scan has read, and of the charts' folders.
func identitiesRead(found *source.Found) map[string]bool {
	read := map[string]bool{}
	for _, file := range slices.Concat(found.Read, found.Built) {
		read[source.Identity(file.Path)] = true
		if file.Base() == "Chart.yaml" {
			read[source.Identity(file.Parent().Path)] = true
		}
	}
	for _, chart := range found.Charts {
		read[source.Identity(chart.Path)] = true
	}
	return read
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
