package kustomize

import (
	"context"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// request builds kustomizations. It is a batch, since one that another uses counts only as a part of that.
type request struct {
	kustomizations []*kustomization
	// used holds the identities of the files that some build reads.
	used map[string]bool
	// partOf gives, by a file's identity, another kustomization that reads it and that is no idle component.
	partOf map[string]*kustomization
	// read holds the identities of all that the scan has read, once that is asked for.
	read map[string]bool
}

func ask(k *kustomization, out *source.Found) {
	out.Ask(&request{kustomizations: []*kustomization{k}})
}

func (r *request) Key() string { return "kustomize" }

func (r *request) Stage() source.Stage { return source.Builds }

func (r *request) Join(later source.Request) {
	r.kustomizations = append(r.kustomizations, later.(*request).kustomizations...)
}

func (r *request) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	r.used = map[string]bool{}
	r.partOf = map[string]*kustomization{}
	for _, k := range r.kustomizations {
		if err := ctx.Err(); err != nil {
			return err
		}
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
		r.used[identity] = true
		if identity != own && !k.isIdleComponent() {
			r.partOf[identity] = k
		}
	}
}

// isIdleComponent reports whether k counts only where another kustomization uses it.
func (k *kustomization) isIdleComponent() bool { return k.built.isComponent && !k.folder.Given }

// userOf returns a kustomization that answers for k, or nil. None does among those that include each other.
func (r *request) userOf(k *kustomization) *kustomization {
	direct := r.partOf[source.Identity(k.file.Path)]
	seen := map[*kustomization]bool{}
	for user := direct; user != nil && !seen[user]; user = r.partOf[source.Identity(user.file.Path)] {
		seen[user] = true
	}
	if seen[k] {
		return nil
	}
	return direct
}

func (r *request) list(k *kustomization, out *source.Found) {
	user := r.userOf(k)
	switch {
	case user != nil && !k.folder.Given:
		// A base's images are often placeholders that its overlays replace.
		out.Notef(source.Info, "%s counts only as a part of %s; if you also apply it alone, bundle it by name too",
			k.folder.Path, user.folder.Path)
	case k.isIdleComponent():
		out.Notef(source.Info, "%s is a component that no kustomization here uses, so it is not read", k.folder.Path)
	case k.built.err != nil:
		k.reportFailure(out)
	default:
		out.Files = append(out.Files, k.built.output)
		out.Read = append(out.Read, k.built.files...)
		out.Gaps = append(out.Gaps, k.built.skipped.Gaps...)
		r.askAboutUnused(k, out)
	}
}

// reportFailure still reads a kustomization that the user named, which may have been copied out of its folder.
func (k *kustomization) reportFailure(out *source.Found) {
	err := k.built.err
	// What was left out may be what the rest builds on.
	if skipped := k.built.skipped.Gaps; len(skipped) > 0 {
		out.Gaps = append(out.Gaps, skipped...)
		out.Notef(source.Info, "%s does not build without what is remote, so none of its images are listed",
			k.file.Path)
		return
	}
	if k.named == nil || !isDocument(k.named) {
		out.Fail(err)
		return
	}
	out.Gapf(record.GapSourceMissing, k.named.Whole(), "only the images in this file itself are listed, since %s", err).
		WithFix("%s", hint.Fix(err))
	k.env.Search(k.named, out)
}

func isDocument(file *source.File) bool {
	_, ok := file.Documents()
	return ok
}
