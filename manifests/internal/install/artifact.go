package install

import (
	"context"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Artifact is an OCI artifact of manifests, as a file names it.
type Artifact struct {
	Name ref.Ref
	// LayerType is the media type of the layer that has the files, or "" for the first.
	LayerType string
	// File and Node are where its address is written.
	File *source.File
	Node *yamldoc.Node
	// Repoint edits the installer, so that it takes the artifact from an address in the site.
	Repoint func(url string, to source.Sources, edits *source.Edits)
}

// Open returns the artifact's files. It lists the artifact as an image, since it crosses as one.
func (a Artifact) Open(ctx context.Context, env *source.Env, out *source.Found) (Tree, error) {
	folder, err := env.Fetcher.Artifact(ctx, a.Name, a.LayerType)
	if err != nil {
		return Tree{}, err
	}
	at := a.File.Origin(a.Node.Line(), "artifact", "")
	out.Add(&source.Finding{Ref: a.Name, Origin: at})
	out.Used = append(out.Used, a.Node)
	repoint := func(to source.Sources, edits *source.Edits) error {
		target, err := to.Mapping.Target(env.Source(a.Name))
		if err == nil {
			a.Repoint("oci://"+target.Repository(), to, edits)
		}
		return err
	}
	out.Links = append(out.Links, source.Link{At: at, What: "the artifact " + a.Name.Repository(), Repoint: repoint})
	return Fetched(env, folder, env.Source(a.Name).Repository()), nil
}
