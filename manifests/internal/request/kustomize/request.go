package kustomize

import (
	"context"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// request builds kustomizations. It is a batch, since one that another uses counts only as a part of that.
type request struct {
	kustomizations []*kustomization
	// partOf gives, by a file's identity, another kustomization that reads it and that is no idle component.
	partOf map[string]*kustomization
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
	r.partOf = map[string]*kustomization{}
	for _, k := range r.kustomizations {
		if err := ctx.Err(); err != nil {
			return err
		}
		k.env = env
		k.built = k.build(ctx, env.Files, nil)
		r.recordUse(k)
	}
	for _, k := range r.kustomizations {
		out.Ask(listing{kustomization: k, user: r.userOf(k)})
	}
	return nil
}

func (r *request) recordUse(k *kustomization) {
	own := source.Identity(k.file.Path)
	for _, file := range k.built.files {
		identity := source.Identity(file.Path)
		if identity != own && !k.isIdleComponent() {
			r.partOf[identity] = k
		}
	}
}

// isIdleComponent reports whether k counts only where another kustomization uses it.
func (k *kustomization) isIdleComponent() bool { return k.built.isComponent() && !k.folder.Given }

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

// listing is the request to list what one kustomization has built. An installer may build it in another way.
type listing struct {
	*kustomization
	user *kustomization
}

func (l listing) Key() string { return "kustomization " + l.file.Path }

func (l listing) Stage() source.Stage { return source.Builds }

func (l listing) Subject() source.Subject { return source.Subject{Path: l.file.Path} }

func (l listing) Resolve(_ context.Context, env *source.Env, out *source.Found) error {
	switch {
	case l.user != nil && !l.folder.Given:
		// A base's images are often placeholders that its overlays replace.
		out.Notef(source.Info, "%s counts only as a part of %s; if you also apply it alone, bundle it by name too",
			l.folder.Path, l.user.folder.Path)
	case l.isIdleComponent():
		out.Notef(source.Info, "%s is a component that no kustomization here uses, so it is not read", l.folder.Path)
	case l.built.err != nil:
		l.reportFailure(out)
	default:
		out.Files = l.built.outputs()
		l.recordFiles(out)
		out.Merge(&l.built.remote)
		askAboutUnused(env, l.folder, out)
	}
	return nil
}

// recordFiles leaves a file that the user named to count by itself too. Among kustomizations, the batch has decided.
func (k *kustomization) recordFiles(out *source.Found) {
	for _, file := range k.built.files {
		if !file.Fetched {
			out.Read = append(out.Read, file)
		}
		if !file.Given && !isKustomization(file.Path) {
			out.Built = append(out.Built, file)
		}
	}
}
