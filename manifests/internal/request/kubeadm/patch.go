package kubeadm

import (
	"context"
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Patch returns the request for the images of a part of a ClusterConfiguration, which a tool such as kind completes.
// versions are those of the nodes.
func Patch(file *source.File, node *yamldoc.Node, versions []string) source.Request {
	return &patchRequest{config: config{file: file, node: node}, versions: slices.Compact(slices.Clone(versions))}
}

type patchRequest struct {
	config   config
	versions []string
}

func (r *patchRequest) Key() string { return fmt.Sprintf("kubeadm patch %p", r) }

func (r *patchRequest) Stage() source.Stage { return source.Clusters }

func (r *patchRequest) Resolve(_ context.Context, env *source.Env, out *source.Found) error {
	gap := func(cause string) {
		out.Gapf(record.GapUnknownVersion, r.config.origin(""), "this patch renames kubeadm's images, and %s", cause).
			WithFix("give the nodes an image whose tag is their version; " +
				"or add the output of 'kubeadm config images list' as an input, and accept this gap")
	}
	if len(r.versions) == 0 {
		gap("their version is not known")
	}
	p := &place{config: r.config, mapping: env.Mapping}
	for _, text := range r.versions {
		v, isExact := parseVersion(text)
		if !isExact {
			gap(text + " is no version of Kubernetes")
			continue
		}
		built, err := lookUp(v)
		if err != nil {
			gap(err.Error())
			continue
		}
		if built.doubt != "" {
			gap(built.doubt)
		}
		install{config: r.config, version: v, release: built}.list(env, p, out)
	}
	out.Clusters = nil // the tool sets up the runtime, whose pause image is then no concern
	return nil
}
