package catalog

import (
	"context"
	"errors"
	"os"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/olm"
)

// reading is a catalog, or why it cannot be had.
type reading struct {
	catalog *olm.Catalog
	err     error
}

// open gives a target its choice. A catalog that is filtered twice is read once.
func (s *selection) open(ctx context.Context, t *target) error {
	if t.choice != nil || t.err != nil {
		return t.err
	}
	var got reading
	t.inSite = s.env.Fetcher.ReadImageInSite(ctx, t.name, s.readerInto(&got))
	if !t.inSite {
		var known bool
		if got, known = s.readings[t.address]; !known {
			got.err = t.address.read(ctx, s.env.Fetcher, s.readerInto(&got))
			s.readings[t.address] = got
		}
	}
	t.err = got.err
	if t.err == nil {
		t.choice = olm.NewChoice(got.catalog)
	}
	return t.err
}

// readerInto spools to the user's cache, since the temporary folder is often in memory.
func (s *selection) readerInto(result *reading) fetch.ImageReader {
	return func(ctx context.Context, repository oci.Repository, root *oci.Manifest) error {
		folder, err := s.env.Fetcher.NewFolder()
		if err != nil {
			return err
		}
		spool, err := os.CreateTemp(folder, "catalog")
		if err != nil {
			return err
		}
		s.spools = append(s.spools, spool)
		result.catalog, err = olm.Read(ctx, repository, root, spool)
		return err
	}
}

// closeSpools frees the disk before a bundle is written to it.
func (s *selection) closeSpools() {
	for _, spool := range s.spools {
		_ = spool.Close() // the Fetcher removes whatever is left
		_ = os.Remove(spool.Name())
	}
}

// Outline reads a catalog that is only to be listed.
func Outline(ctx context.Context, fetcher *fetch.Fetcher, address Address) (catalog *olm.Catalog, err error) {
	err = address.read(ctx, fetcher, func(ctx context.Context, repository oci.Repository, root *oci.Manifest) error {
		catalog, err = olm.Read(ctx, repository, root, nil)
		return err
	})
	return catalog, err
}

func (a Address) read(ctx context.Context, fetcher *fetch.Fetcher, read fetch.ImageReader) error {
	var err error
	if a.Layout == "" {
		err = fetcher.ReadImage(ctx, a.Image, read)
	} else {
		err = a.readLayout(ctx, read)
	}
	if err == nil {
		return nil
	}
	explained := hint.Errorf("cannot read the catalog %s: %w", a, err)
	if errors.Is(err, oci.ErrUnauthorized) {
		return explained.WithFix("give a login with --authfile; Red Hat's catalogs need the pull secret")
	}
	return explained.WithDefaultFix("check its name")
}

func (a Address) readLayout(ctx context.Context, read fetch.ImageReader) error {
	root, err := a.Layout.Manifest(ctx, a.Image.Tag)
	if err != nil {
		return err
	}
	return read(ctx, a.Layout, root)
}
