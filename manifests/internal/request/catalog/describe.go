package catalog

import (
	"maps"

	"github.com/airgap-tools/airgap/mirror/record"
)

// These lead to where a CatalogSource has OLM copy the files out of the image.
const (
	podKey     = "grpcPodConfig"
	contentKey = "extractContent"
)

// describe returns what the site must know of a target.
func (s *selection) describe(t *target) *record.Catalog {
	described := &record.Catalog{
		Sources:         s.uncontested(t, catalogSourcePrefix, (*target).wantedSources),
		ClusterCatalogs: s.uncontested(t, clusterCatalogPrefix, (*target).wantedClusterCatalogs),
		Offers:          t.choice.Offers(s.earlierOffers(t.name)),
	}
	for i := range described.Sources {
		object := &described.Sources[i]
		_, hasBuiltInName := findBuiltIn(object.Name)
		object.BuiltIn = hasBuiltInName && object.Namespace == globalNamespace
		object.Spec = t.withContentSettings(object.Spec)
	}
	return described
}

// withContentSettings has OLM bring its own opm for an image that has none. A filtered image that has one runs it,
// since OLM would otherwise look for the cache that is gone.
func (t *target) withContentSettings(original map[string]any) map[string]any {
	spec := cloned(original)
	pod := cloned(spec[podKey])
	switch {
	case t.isWhole() && pod[contentKey] != nil:
		return original
	case t.choice.Catalog.Serves():
		delete(pod, contentKey)
	default:
		pod[contentKey] = map[string]any{"catalogDir": t.choice.Catalog.Folder()}
	}
	spec[podKey] = pod
	if len(pod) == 0 {
		delete(spec, podKey)
	}
	return spec
}

// cloned returns an empty map for anything but a map.
func cloned(value any) map[string]any {
	original, _ := value.(map[string]any)
	clone := map[string]any{}
	maps.Copy(clone, original)
	return clone
}
