package record

import (
	"slices"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// The labels that tell an operator catalog from other images. The first gives the folder of its files.
const (
	CatalogLabel       = "operators.operatorframework.io.index.configs.v1"
	SQLiteCatalogLabel = "operators.operatorframework.io.index.database.v1"
)

// Catalog is what a site must know of an image that is an operator catalog.
type Catalog struct {
	// Sources and ClusterCatalogs are the objects through which a cluster is to read it.
	Sources         []CatalogSource `json:"sources,omitempty"`
	ClusterCatalogs []CatalogSource `json:"clusterCatalogs,omitempty"`
	// Offers are the operators' versions that the site may have installed, from this catalog or an earlier trip's.
	Offers []Offer `json:"offers,omitempty"`
}

// CatalogSource is an object of that kind, or a ClusterCatalog, without its image.
type CatalogSource struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	// Labels and Spec are those that the inputs give it.
	Labels map[string]string `json:"labels,omitempty"`
	Spec   map[string]any    `json:"spec,omitempty"`
	// BuiltIn is set if OpenShift has a CatalogSource of that name, which must be turned off first.
	BuiltIn bool `json:"builtIn,omitempty"`
}

// Offer is one version of an operator in one channel.
type Offer struct {
	Package string `json:"package"`
	Channel string `json:"channel"`
	Bundle  string `json:"bundle"`
	Version string `json:"version"`
}

// Catalogs returns the catalogs in the bundles, the newest first. Of several with one name, it has only that one.
func (s Set) Catalogs() []Image {
	var catalogs []Image
	seen := map[ref.Ref]bool{}
	for _, rec := range slices.Backward(s) {
		for _, image := range rec.Images {
			if image.Catalog != nil && !seen[image.Ref] {
				catalogs = append(catalogs, image)
			}
			seen[image.Ref] = true
		}
	}
	return catalogs
}
