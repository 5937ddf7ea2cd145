package catalog

// This file knows the catalogs that every OpenShift cluster has, and that inputs therefore seldom declare.

import (
	"path"
	"slices"

	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	builtInHost = "registry.redhat.io"
	// globalNamespace has the CatalogSources that a Subscription in any namespace may use.
	globalNamespace = "openshift-marketplace"
)

type builtInCatalog struct{ source, repository string }

var builtIns = []builtInCatalog{
	{"redhat-operators", "redhat/redhat-operator-index"},
	{"certified-operators", "redhat/certified-operator-index"},
	{"community-operators", "redhat/community-operator-index"},
	{"redhat-marketplace", "redhat/redhat-marketplace-index"},
}

func findBuiltIn(source string) (builtInCatalog, bool) {
	i := slices.IndexFunc(builtIns, func(known builtInCatalog) bool { return known.source == source })
	if i < 0 {
		return builtInCatalog{}, false
	}
	return builtIns[i], true
}

// builtInName returns the CatalogSource that OpenShift has for the catalog, or "". It may come from a mirror.
func (t *target) builtInName() string {
	for _, known := range builtIns {
		if path.Base(known.repository) == path.Base(t.address.Name().Path) {
			return known.source
		}
	}
	return ""
}

// forOpenShift returns the version of OpenShift in a tag such as v4.18, or nil.
func (t *target) forOpenShift() version.Version {
	v, _ := version.Parse(t.address.Image.Tag)
	if len(v) != 2 || !v.AtLeast(4) {
		return nil
	}
	return v
}

// builtIn returns the catalog behind a built-in CatalogSource, for each minor version among the releases.
// In the site, those that the bundles have under that name go first.
func (s *selection) builtIn(source string, at record.Origin) []*target {
	var targets []*target
	for _, name := range s.builtInImages(source) {
		if t := s.target(name, Address{Image: name}, at); !slices.Contains(targets, t) {
			targets = append(targets, t)
		}
	}
	return targets
}

func (s *selection) builtInImages(source string) []ref.Ref {
	if bundled := s.bundledAs(source); len(bundled) > 0 {
		return bundled
	}
	known, ok := findBuiltIn(source)
	if !ok {
		return nil
	}
	var images []ref.Ref
	for _, release := range s.env.SoFar.Releases {
		if v, _, ok := version.ParseExact(release.Version); ok {
			images = append(images, ref.Ref{Host: builtInHost, Path: known.repository, Tag: "v" + v[:2].String()})
		}
	}
	return images
}

// bundledAs returns the catalogs for which 'config openshift' prints a CatalogSource of that name.
func (s *selection) bundledAs(source string) []ref.Ref {
	if !s.env.Fetcher.InSite() {
		return nil
	}
	var images []ref.Ref
	isIt := func(printed record.CatalogSource) bool { return printed.Name == source }
	for _, image := range s.env.Bundles.Catalogs() {
		if slices.ContainsFunc(image.Catalog.Sources, isIt) {
			images = append(images, image.Ref)
		}
	}
	return images
}

func fixForSource(source string) string {
	if known, ok := findBuiltIn(source); ok {
		return "add the cluster's release with --release, or name " + builtInHost + "/" + known.repository +
			":v4.N in an ImageSetConfiguration"
	}
	if source == "" {
		return "name its CatalogSource as its source, and add that to the inputs"
	}
	return "add the CatalogSource " + source + " to the inputs"
}
