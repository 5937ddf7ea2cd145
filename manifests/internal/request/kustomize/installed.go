package kustomize

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Installed asks for the kustomization in a folder that Flux or the like installs, by its path in the repository.
// It matters where that folder lies inside another kustomization's, since a scan does not look into those.
func Installed(folder string) source.Request {
	return &installed{paths: []string{path.Clean("/" + folder)}}
}

// installed is a batch, so that it surveys the folders once.
type installed struct {
	paths []string // each starts with a slash
}

func (r *installed) Key() string { return "installed kustomizations" }

func (r *installed) Stage() source.Stage { return source.Builds }

func (r *installed) Join(later source.Request) {
	r.paths = append(r.paths, later.(*installed).paths...)
}

func (r *installed) Resolve(_ context.Context, env *source.Env, out *source.Found) error {
	for _, file := range unreadKustomizations(env) {
		folder := file.Parent()
		if r.asksFor(folder) {
			folder.Given = true // it is applied alone, whatever else uses it
			ask(&kustomization{folder: folder, file: file}, out)
		}
	}
	return nil
}

func (r *installed) asksFor(folder source.Input) bool {
	identity := filepath.ToSlash(source.Identity(folder.Path))
	return slices.ContainsFunc(r.paths, func(wanted string) bool { return strings.HasSuffix(identity, wanted) })
}

// unreadKustomizations returns the kustomization files that lie below those that were built, and that no build read.
func unreadKustomizations(env *source.Env) []source.Input {
	var built []source.Input
	seen := map[string]bool{}
	for _, file := range env.SoFar.Read {
		if isKustomization(file.Path) && !seen[source.Identity(file.Path)] {
			seen[source.Identity(file.Path)] = true
			built = append(built, file.Input)
		}
	}
	var unread []source.Input
	for _, file := range built {
		for _, in := range env.Survey(file.Parent(), helm.IsChart) {
			if isKustomization(in.Path) && !seen[source.Identity(in.Path)] {
				seen[source.Identity(in.Path)] = true
				unread = append(unread, in)
			}
		}
	}
	return unread
}
