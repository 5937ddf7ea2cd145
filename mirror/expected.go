package mirror

// This file has what it takes to compare a site's registry with the bundles that were loaded into it.

import (
	"context"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Expected is a name that the site's registry answers to once some bundles are loaded, and what it gives for it.
type Expected struct {
	Name   ref.Ref
	Source ref.Ref // zero for a chart's short name
	Digest string  // "" for a short name that another chart may have taken

	// One of these three is set.
	Image      *record.Image
	Attachment *record.Attachment
	Chart      *record.Chart
}

// Expect returns the names that a load of the bundles gives. A pin is expected by its digest, whatever its tag
// holds. An image whose tag a later bundle has taken is not expected at all, since a registry may collect it.
func Expect(bundles record.Set, mapping *ref.Mapping) ([]Expected, error) {
	var byBundle [][]*store.Item
	for _, rec := range bundles {
		byBundle = append(byBundle, store.RecordItems(rec))
	}
	items, err := store.AssignNames(mapping, byBundle...)
	if err != nil {
		return nil, err
	}
	var expected []Expected
	for _, item := range items {
		held := item.Digest
		if item.ShortNameOf != nil {
			held = ""
		}
		for _, name := range expectedNames(item) {
			expected = append(expected, Expected{
				Name:       name,
				Source:     item.Source,
				Digest:     held.String(),
				Image:      item.Image,
				Attachment: item.Attachment,
				Chart:      item.Chart,
			})
		}
	}
	return expected, nil
}

func expectedNames(item *store.Item) []ref.Ref {
	if item.Source.Digest != "" {
		pin := item.Tagged(item.Source.Tag)
		pin.Digest = item.Digest.String()
		return []ref.Ref{pin}
	}
	var names []ref.Ref
	for _, tag := range item.Tags {
		names = append(names, item.Tagged(tag))
	}
	return names
}

// Manifest reads a manifest that the bundle holds.
func (b *Bundle) Manifest(manifestDigest string) (Manifest, error) {
	manifest, err := b.archive.Manifest(digest.Digest(manifestDigest))
	if err != nil {
		return Manifest{}, err
	}
	return Manifest{Digest: manifest.Digest.String(), MediaType: manifest.MediaType, Bytes: manifest.Raw}, nil
}

// Direct returns a client that asks the registry in a name itself, whatever source mirrors c has.
// It shares c's connections and logins.
func (c *Client) Direct() *Client {
	var none remote.Mirrors
	return &Client{registry: c.registry, mirrors: none, source: remote.NewSource(c.registry, none)}
}

// ListsReferrer reports whether a registry leads from the manifest with the digest subject to an artifact in the
// same repository, as a program that verifies a signature needs.
func (c *Client) ListsReferrer(ctx context.Context, subject string, artifact ref.Ref) (bool, error) {
	referrers, err := c.source.Cached(artifact).Referrers(ctx, digest.Digest(subject))
	if err != nil {
		return false, failure.About(artifact.String(), err)
	}
	return oci.Lists(referrers, digest.Digest(artifact.Digest)), nil
}
