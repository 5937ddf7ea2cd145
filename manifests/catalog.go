package manifests

import (
	"context"
	"errors"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/olm"
	"github.com/airgap-tools/airgap/manifests/internal/request/catalog"
)

// CatalogPackage is an operator in a catalog.
type CatalogPackage struct {
	Name           string           `json:"name"`
	DefaultChannel string           `json:"defaultChannel"`
	Channels       []CatalogChannel `json:"channels"`
	// Fault says why the package cannot be chosen. It then has no channels.
	Fault string `json:"fault,omitempty"`
}

// CatalogChannel is a line of upgrades.
type CatalogChannel struct {
	Name string `json:"name"`
	// Head is the version that a new Subscription installs. Versions are all of them, the lowest first.
	Head     string   `json:"head"`
	Versions []string `json:"versions"`
}

// ListCatalog returns the named packages of an operator catalog, or with no names all of them.
// The address is a reference, or oci:///PATH.
func ListCatalog(ctx context.Context, remote Remote, address string, names ...string) ([]CatalogPackage, error) {
	parsed, err := catalog.ParseAddress(address)
	if err != nil {
		return nil, hint.Wrap(err).WithFix("name a catalog's image, or the folder of an OCI layout as oci:///PATH")
	}
	outline, err := catalog.Outline(ctx, Options{Remote: remote}.newFetcher(), parsed)
	if err != nil {
		return nil, err
	}
	var listed []CatalogPackage
	if len(names) == 0 {
		for _, p := range outline.SortedPackages() {
			listed = append(listed, newCatalogPackage(p))
		}
	}
	var errs []error
	for _, name := range names {
		p, err := outline.Package(name)
		if err != nil {
			errs = append(errs, hint.Errorf("%s: %w", parsed, err))
			continue
		}
		listed = append(listed, newCatalogPackage(p))
	}
	return listed, errors.Join(errs...)
}

func newCatalogPackage(p *olm.Package) CatalogPackage {
	listed := CatalogPackage{Name: p.Name, DefaultChannel: p.DefaultChannel, Channels: []CatalogChannel{}}
	if fault := p.Fault(); fault != nil {
		listed.Fault = fault.Error()
		return listed
	}
	for _, channel := range p.SortedChannels() {
		var versions []string
		for _, bundle := range channel.Bundles() {
			versions = append(versions, bundle.Version.String())
		}
		head := channel.Head().Version.String()
		listed.Channels = append(listed.Channels, CatalogChannel{Name: channel.Name, Head: head, Versions: versions})
	}
	return listed
}
