package manifests

import (
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// tracer takes the names that an earlier rewrite left back to their upstream images.
type tracer struct {
	mapping *ref.Mapping // nil if the site's registry is not known
	bundles record.Set
	// known holds the sources that a name may stand for, by its repository in the site's registry.
	known map[string][]ref.Ref
}

func newTracer(mapping *ref.Mapping, bundles record.Set, sources []ref.Ref) *tracer {
	t := &tracer{mapping: mapping, bundles: bundles, known: map[string][]ref.Ref{}}
	if mapping == nil {
		return t
	}
	for _, source := range sources {
		if target, err := mapping.Target(source); err == nil {
			t.known[target.Repository()] = append(t.known[target.Repository()], source)
		}
	}
	return t
}

// source returns the upstream image for a name in the site's registry, and any other name as it is.
func (t *tracer) source(name ref.Ref) ref.Ref {
	if t.mapping == nil {
		return name
	}
	upstream, ok := t.mapping.Source(name, t.known[name.Repository()]...)
	if !ok {
		return name
	}
	// A pin on an index that a bundle trimmed names something that upstream never had.
	image, bundled := t.bundles.Find(upstream)
	trimmed := bundled && image.Digest != image.SourceDigest
	if trimmed && name.Digest == image.Digest {
		return image.Ref
	}
	return upstream
}
