package kustomize

// This file reports a kustomization that does not build by itself.

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// reportFailure still reads a kustomization that the user named, which may have been copied out of its folder.
func (k *kustomization) reportFailure(out *source.Found) {
	err := k.built.err
	switch skipped := k.built.remote.Gaps; {
	case len(skipped) > 0:
		// What was left out may be what the rest builds on.
		out.Gaps = append(out.Gaps, skipped...)
		out.Notef(source.Info, "%s does not build without what is left out, so none of its images are listed",
			k.file.Path)
	case !k.folder.Given:
		out.Ask(source.Task{Name: "failure of " + k.file.Path, At: source.Review, Run: k.reviewFailure})
	case k.named == nil || !isDocument(k.named):
		out.Fail(err)
	default:
		out.Gapf(record.GapSourceMissing, k.named.Whole(),
			"only the images in this file itself are listed, since %s", err).
			WithFix("%s", hint.Fix(err))
		k.env.Search(k.named, out)
	}
}

// reviewFailure is for one that only lies in a folder. Where installers say what is applied, it is most often
// a leftover, or needs what an installer adds. So it does not stop the scan there.
func (k *kustomization) reviewFailure(out *source.Found) {
	requests := k.env.SoFar.Requests
	switch {
	case slices.ContainsFunc(requests, k.isBuiltBy):
		// That build has failed too, and is a gap.
	case slices.ContainsFunc(requests, isOfInstaller):
		out.Gapf(record.GapSourceMissing, k.file.Whole(), "no images are listed, since %s", k.built.err).
			WithFix("if nothing applies it, leave it out with --skip '%s'; else %s",
				k.folder.Name, hint.Fix(k.built.err))
	default:
		out.Fail(k.built.err)
	}
}

func (k *kustomization) isBuiltBy(request source.Request) bool {
	build, isBuild := request.(*Install)
	return isBuild && source.Identity(build.folder().Path) == source.Identity(k.folder.Path)
}

func isOfInstaller(request source.Request) bool {
	switch request.(type) {
	case *Install, *helm.Install, interface{ InstallsItself() bool }:
		return true
	default:
		return false
	}
}

func isDocument(file *source.File) bool {
	_, ok := file.Documents()
	return ok
}
