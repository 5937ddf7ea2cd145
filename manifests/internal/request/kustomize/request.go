package kustomize

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// request builds kustomizations. It is a batch, since one that another uses counts only as a part of that.
type request struct {
	kustomizations []*kustomization
	// usedBy gives a kustomization whose build reads a file, by the file's identity.
	usedBy map[string]*kustomization
}

func ask(k *kustomization, out *source.Found) {
	out.Ask(&request{kustomizations: []*kustomization{k}})
}

func (r *request) Key() string { return "kustomize" }

func (r *request) Stage() source.Stage { return source.Builds }

func (r *request) Join(later source.Request) {
	r.kustomizations = append(r.kustomizations, later.(*request).kustomizations...)
}

func (r *request) Resolve(_ context.Context, env *source.Env, out *source.Found) error {
	r.usedBy = map[string]*kustomization{}
	for _, k := range r.kustomizations {
		k.env = env
		k.built = k.build(env.Files)
		r.recordUse(k)
	}
	for _, k := range r.kustomizations {
		r.list(k, out)
	}
	return nil
}

func (r *request) recordUse(k *kustomization) {
	own := source.Identity(k.file.Path)
	for _, file := range k.built.files {
		identity := source.Identity(file.Path)
		// Another's use of a kustomization counts for more than its own.
		if identity != own || r.usedBy[identity] == nil {
			r.usedBy[identity] = k
		}
	}
}

func (r *request) list(k *kustomization, out *source.Found) {
	user := r.usedBy[source.Identity(k.file.Path)]
	isBase := user != nil && user != k
	switch {
	case isBase && !k.folder.Given:
		// A base's images are often placeholders that its overlays replace.
		out.Notef(source.Info, "%s counts only as a part of %s; if you also apply it alone, bundle it by name too",
			k.folder.Path, user.folder.Path)
	case k.built.isComponent && !k.folder.Given:
		out.Notef(source.Info, "%s is a component that no kustomization here uses, so it is not read", k.folder.Path)
	case k.built.err != nil:
		k.reportFailure(out)
	default:
		out.Files = append(out.Files, k.built.output)
		out.Read = append(out.Read, k.built.files...)
		r.warnOfUnused(k, out)
	}
}

// reportFailure still reads a kustomization that the user named, which may have been copied out of its folder.
func (k *kustomization) reportFailure(out *source.Found) {
	err := k.built.err
	if k.named == nil || !isDocument(k.named) {
		out.Fail(err)
		return
	}
	out.Notef(source.Warning, "only the images in %s itself are listed, since %s", k.named.Path, err).
		WithFix("%s", hint.Fix(err))
	k.env.Search(k.named, out)
}

func isDocument(file *source.File) bool {
	_, ok := file.Documents()
	return ok
}

// inputEndings are those of the files that a scan would have read, had their folder no kustomization.
var inputEndings = []string{".yaml", ".yml", ".json", ".toml", ".conf", ".txt", ".list", ".env", ".tgz"}

// warnOfUnused names the files in a kustomization's folder that no build reads.
func (r *request) warnOfUnused(k *kustomization, out *source.Found) {
	const shown = 3
	unused := r.unusedIn(k.folder.Path)
	if len(unused) == 0 {
		return
	}
	list := strings.Join(unused[:min(len(unused), shown)], ", ")
	if len(unused) > shown {
		list += " and more"
	}
	out.Notef(source.Warning, "%s does not use %s, so any images there are not listed", k.file.Path, list).
		WithFix("name as inputs those that you apply in another way")
}

func (r *request) unusedIn(folder string) []string {
	var unused []string
	// A folder that cannot be listed has failed the build already, if it matters.
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Base(path) == ".git" {
			return fs.SkipDir
		}
		if slices.Contains(inputEndings, filepath.Ext(path)) && r.usedBy[source.Identity(path)] == nil {
			unused = append(unused, path)
		}
		return nil
	})
	return unused
}
