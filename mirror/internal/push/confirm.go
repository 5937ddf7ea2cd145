package push

import (
	"context"
	"errors"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
)

const notStoredFix = "check that the login may also pull, and that no proxy answers in the registry's place"

// putConfirmed stores a manifest, and asks for it back: a proxy may answer a PUT that it never passes on.
// It reports whether the registry itself lists the manifest among its subject's referrers.
func putConfirmed(ctx context.Context, site remote.Repository, tagOrDigest string, m *oci.Manifest) (bool, error) {
	listed, err := site.PutManifest(ctx, tagOrDigest, m)
	// An immutable tag refuses even the manifest that it has, as it may after an answer was lost.
	if isTag := tagOrDigest != m.Digest.String(); isTag && registry.Refused(err) {
		if current, _ := site.Current(ctx, tagOrDigest); current == m.Digest {
			return false, nil
		}
	}
	if err != nil {
		return false, err
	}
	return listed, confirmStored(ctx, site, tagOrDigest, m)
}

func confirmStored(ctx context.Context, site remote.Repository, tagOrDigest string, m *oci.Manifest) error {
	stored, err := resolveSurely(ctx, site, tagOrDigest)
	switch {
	case errors.Is(err, registry.ErrBlocked):
		return nil
	case registry.Refused(err):
		// The cause is not wrapped, or it would count as a refusal of the manifest.
		return hint.Errorf("%s took the manifest, and does not give it back: %s", site.Host(), err.Error()).
			WithFix(notStoredFix)
	case err != nil:
		return err
	case stored.Digest.Algorithm().FromBytes(m.Raw) != stored.Digest:
		const format = "%s took the manifest %s for %s, and gives %s for it"
		return hint.Errorf(format, site.Host(), oci.Short(m.Digest), tagOrDigest, oci.Short(stored.Digest)).
			WithFix("check that nothing else pushes that tag, and that no proxy answers in the registry's place")
	}
	return nil
}

// resolveSurely is Resolve, but does not take a refused HEAD for an answer: some proxies let only a GET through.
func resolveSurely(ctx context.Context, site remote.Repository, tagOrDigest string) (v1.Descriptor, error) {
	descriptor, err := site.Resolve(ctx, tagOrDigest)
	if !registry.Refused(err) || errors.Is(err, oci.ErrNotFound) {
		return descriptor, err
	}
	manifest, err := site.Manifest(ctx, tagOrDigest)
	if err != nil {
		return v1.Descriptor{}, err
	}
	return manifest.Descriptor(), nil
}

// confirmManifests looks for manifests that a tag or a list of referrers leads to. A registry's clean-up may have
// collected them, since they have no tags, and their blobs with them.
func (j *job) confirmManifests(ctx context.Context, manifests []*oci.Manifest) error {
	for _, manifest := range manifests {
		stored, err := j.site.Current(ctx, manifest.Digest.String())
		if stored == "" {
			j.needsManifests = true
			j.confirmBlobs = true
			return err
		}
	}
	return nil
}
