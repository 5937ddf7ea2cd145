package flux

import (
	"cmp"
	"context"
	"errors"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// sources opens the sources that one installer refers to.
type sources struct {
	env       *source.Env
	installer *source.Installer
	out       *source.Found
}

// open returns the files of a source. wanted is a path in it, by which the root of the user's own tree is told.
func (s sources) open(ctx context.Context, reference install.Reference, wanted string) (install.Tree, error) {
	if reference.Kind == "ExternalArtifact" {
		return s.generate(ctx, reference)
	}
	object, err := install.Find(s.env, s.installer, reference)
	if errors.Is(err, install.ErrAbsent) && reference.Name == "flux-system" {
		s.out.Links = append(s.out.Links, install.OwnSource("the source flux-system"))
		return install.Checkout(s.env, s.installer.File, wanted), nil
	}
	if err != nil {
		return install.Tree{}, err
	}
	switch reference.Kind {
	case "GitRepository":
		return s.openRepository(ctx, object, wanted)
	case "OCIRepository":
		return s.openArtifact(ctx, object)
	default:
		return install.Tree{}, hint.Errorf("airgap does not read %s", reference)
	}
}

func (s sources) openRepository(ctx context.Context, object *source.Object, wanted string) (install.Tree, error) {
	spec := object.Node.Get("spec")
	if spec.Get("url").Empty() {
		return install.Tree{}, hint.Errorf("the GitRepository %s has no url", object.Name).WithFix("correct it")
	}
	repository := install.Repository{
		Address: spec.Text("url"),
		Revision: fetch.Revision{
			Commit: spec.Text("ref", "commit"),
			Ref:    spec.Text("ref", "name"),
			Range:  spec.Text("ref", "semver"),
			Tag:    spec.Text("ref", "tag"),
			Branch: cmp.Or(spec.Text("ref", "branch"), "master"),
		},
		File: object.File,
		Node: spec.Get("url"),
	}
	if isBootstrap(object.File, object.Name) {
		return repository.OpenOwn(ctx, install.Checkout(s.env, object.File, wanted), s.out)
	}
	if !spec.Get("include").Empty() || source.IsTrue(spec.Text("recurseSubmodules")) {
		s.out.Gapf(record.GapSourceMissing, object.File.Origin(object.Node.Line(), "", ""),
			"the GitRepository %s takes in other repositories, which are not read", object.Name).
			WithFix("name what is installed from them as an input, and accept this gap")
	}
	return repository.Open(ctx, s.env, s.out)
}

func (s sources) openArtifact(ctx context.Context, object *source.Object) (install.Tree, error) {
	spec := object.Node.Get("spec")
	name, err := s.resolveArtifact(ctx, spec)
	if err != nil {
		return install.Tree{}, err
	}
	artifact := install.Artifact{
		Name:      name,
		LayerType: spec.Text("layerSelector", "mediaType"),
		File:      object.File,
		Node:      spec.Get("url"),
	}
	artifact.Repoint = func(url string, to source.Sources, edits *source.Edits) {
		repointSource(object, url, to.PlainHTTP, edits)
	}
	return artifact.Open(ctx, s.env, s.out)
}

func (s sources) resolveArtifact(ctx context.Context, spec *yamldoc.Node) (ref.Ref, error) {
	return s.env.Fetcher.ResolveArtifact(ctx, fetch.ArtifactAddress{
		Repository: spec.Text("url"),
		Digest:     spec.Text("ref", "digest"),
		Range:      spec.Text("ref", "semver"),
		Filter:     spec.Text("ref", "semverFilter"),
		Tag:        spec.Text("ref", "tag"),
	})
}

// repointSource gives a HelmRepository or an OCIRepository an address in the site's registry.
func repointSource(object *source.Object, url string, plainHTTP bool, edits *source.Edits) {
	spec := object.Node.Get("spec")
	at := object.File.Origin(object.Node.Line(), "", "")
	editor := edits.YAML(object.File)
	if spec.Text("url") != url && spec.Get("secretRef") != nil {
		edits.Notef(source.Warning, "%s: Flux will send the login in the Secret %s to the site's registry",
			at, spec.Text("secretRef", "name")).
			WithFix("put that registry's login in it, or remove secretRef")
	}
	editor.Put(spec, url, "url")
	if object.Kind == "HelmRepository" {
		editor.Put(spec, "oci", "type")
	}
	if plainHTTP {
		editor.Put(spec, true, "insecure")
	}
	// Any other asks a cloud for a login.
	if spec.Get("provider") != nil && spec.Text("url") != url {
		editor.Put(spec, "generic", "provider")
	}
	reportKeyless(object.File, spec.Get("verify"), edits)
}

// reportKeyless takes the "verify" of a source or a chart, which may be absent.
func reportKeyless(file *source.File, verify *yamldoc.Node, edits *source.Edits) {
	if verify != nil && verify.Get("secretRef") == nil && verify.Get("trustedRootSecretRef") == nil {
		edits.Gapf(record.GapNotRepointed, file.Origin(verify.Line(), "", ""),
			"this verifies a signature with no key, for which Flux asks Sigstore").
			WithFix("give it a key or a trusted root of the site's; or remove verify")
	}
}
