package push

// A registry may collect a blob or a child while the rest of its image is on the way. Each make has its own code for
// the manifest that it then refuses, so the only way to tell is to ask for each part.

import (
	"context"
	"net/http"
	"slices"
	"sync/atomic"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
)

// maxRestores keeps a load from going round for ever with a registry that keeps nothing.
const maxRestores = 2

// putWhole is putConfirmed that first pushes again what the registry has lost of a manifest.
func (p *pusher) putWhole(ctx context.Context, j *job, tagOrDigest string, m *oci.Manifest) (listed bool, err error) {
	for restores := 0; ; restores++ {
		listed, err = putConfirmed(ctx, j.site, tagOrDigest, m)
		status := registry.StatusOf(err)
		mayLackParts := status == http.StatusBadRequest || status == http.StatusNotFound
		if !mayLackParts || restores == maxRestores {
			return listed, err
		}
		restore := p.restoreBlobs
		if m.Index {
			restore = p.restoreChildren
		}
		hadLost, restoreErr := restore(ctx, j, m)
		if restoreErr != nil {
			return false, restoreErr
		}
		// Another image may have restored a shared part since the refusal, so the first one always gets another try.
		if !hadLost && restores > 0 {
			return false, err
		}
	}
}

func (p *pusher) restoreChildren(ctx context.Context, j *job, index *oci.Manifest) (hadLost bool, err error) {
	isElsewhere := func(m *oci.Manifest) bool { return !oci.Lists(index.Children, m.Digest) }
	children := slices.DeleteFunc(slices.Clone(j.Children()), isElsewhere)
	var lost atomic.Bool
	err = parallel.Each(ctx, parallel.PerImage, children, func(ctx context.Context, child *oci.Manifest) error {
		stored, err := j.site.Current(ctx, child.Digest.String())
		if stored != "" || err != nil {
			return err
		}
		lost.Store(true)
		_, err = p.putWhole(ctx, j, child.Digest.String(), child)
		return err
	})
	return lost.Load(), err
}

func (p *pusher) restoreBlobs(ctx context.Context, j *job, m *oci.Manifest) (hadLost bool, err error) {
	var lost atomic.Bool
	err = parallel.Each(ctx, parallel.PerImage, m.Blobs, func(ctx context.Context, blob v1.Descriptor) error {
		has, err := j.site.HasBlob(ctx, blob)
		if has || err != nil {
			return err
		}
		lost.Store(true)
		return p.restoreBlob(ctx, j, blob)
	})
	return lost.Load(), err
}

func (p *pusher) restoreBlob(ctx context.Context, j *job, blob v1.Descriptor) error {
	again := &blobUpload{blob: blob, bundle: p.bundles.BundleWith(blob.Digest), to: []string{j.Target.Path}}
	if first := p.uploads[blob.Digest]; first != nil && first.from != j.Target.Path {
		again.from = first.from
	}
	if again.from == "" && !again.canBeReadAgain() {
		const format = "the registry has lost its blob %s, which cannot be read again in this run"
		return hint.Errorf(format, oci.Short(blob.Digest)).WithFix("run the same command again")
	}
	if err := p.spread(ctx, again); err != nil {
		return err
	}
	return again.err
}
