package pack

// This file makes the images that have a recipe. The result is a repository, from which it is resolved like any other.

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/local"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/record"
)

// builtRepository has what a recipe adds, and the repository of its base for the rest.
type builtRepository struct {
	withManifests
	blobs map[digest.Digest][]byte
}

// resolveBuilt is resolve for an image with a recipe. Nothing that is attached to its base holds for it.
func (r *resolution) resolveBuilt(ctx context.Context, source oci.Source, selection Selection) error {
	repository, base, err := openBase(ctx, source, r.Recipe)
	if err != nil {
		return failure.During("cannot read the image that it is made from", err)
	}
	built := &builtRepository{
		withManifests: withManifests{repository, map[digest.Digest]*oci.Manifest{base.Digest: base}},
		blobs:         map[digest.Digest][]byte{},
	}
	root := base
	if len(r.Recipe.Layers) > 0 {
		if root, err = built.build(ctx, base, r.Recipe); err != nil {
			return failure.During("cannot build it", err)
		}
	}
	r.repository = built
	err = (&resolver{image: r, selection: selection}).resolveManifests(ctx, root.Digest.String())
	r.SourceDigest = base.Digest.String()
	return err
}

func openBase(ctx context.Context, source oci.Source, recipe *record.Recipe) (oci.Repository, *oci.Manifest, error) {
	if recipe.Layout != "" {
		layout := local.Layout(recipe.Layout)
		base, err := layout.Manifest(ctx, recipe.Base.Version())
		return layout, base, err
	}
	repository, err := source.Repository(recipe.Base)
	if err != nil {
		return nil, nil, err
	}
	base, err := repository.Manifest(ctx, recipe.Base.Version())
	return repository, base, failure.About(recipe.Base.String(), err)
}

// build extends each platform of the base, and drops the attestations among them.
func (b *builtRepository) build(ctx context.Context, base *oci.Manifest, recipe *record.Recipe) (*oci.Manifest, error) {
	extension := oci.Extension{Entrypoint: recipe.Entrypoint, Command: recipe.Command}
	for _, tar := range recipe.Layers {
		extension.Layers = append(extension.Layers, b.addLayer(tar))
	}
	if !base.Index {
		return b.extend(ctx, base, extension)
	}
	var errs []error
	index, err := base.WithChildren(func(entry v1.Descriptor) *oci.Manifest {
		extended, err := b.extendChild(ctx, entry, extension)
		errs = append(errs, err)
		return extended
	})
	if err := errors.Join(append(errs, err)...); err != nil {
		return nil, err
	}
	b.manifests[index.Digest] = index
	return index, nil
}

func (b *builtRepository) extendChild(
	ctx context.Context, entry v1.Descriptor, extension oci.Extension,
) (*oci.Manifest, error) {
	if oci.PlatformOf(entry) == (record.Platform{}) {
		return nil, nil
	}
	child, err := b.Manifest(ctx, entry.Digest.String())
	if errors.Is(err, oci.ErrNotFound) {
		return &oci.Manifest{Digest: entry.Digest}, nil // that is a failure only if its platform is asked for
	}
	if err != nil {
		return nil, failure.Fetching("manifest", entry.Digest, err)
	}
	return b.extend(ctx, child, extension)
}

func (b *builtRepository) extend(
	ctx context.Context, base *oci.Manifest, extension oci.Extension,
) (*oci.Manifest, error) {
	if !base.Runnable() {
		return nil, errors.New("its base is no container image")
	}
	config, err := remote.ReadConfig(ctx, b, *base.Config)
	if err != nil {
		return nil, err
	}
	extended, config, err := base.Extend(config, extension)
	if err != nil {
		return nil, err
	}
	b.blobs[extended.Config.Digest] = config
	b.manifests[extended.Digest] = extended
	return extended, nil
}

// addLayer compresses with a library whose version go.mod fixes, so that the bytes do not change with Go's.
func (b *builtRepository) addLayer(tar []byte) oci.AddedLayer {
	var blob bytes.Buffer
	zipped := gzip.NewWriter(&blob)
	_, _ = zipped.Write(tar) // memory takes all
	_ = zipped.Close()
	name := digest.FromBytes(blob.Bytes())
	b.blobs[name] = blob.Bytes()
	return oci.AddedLayer{Digest: name, Size: int64(blob.Len()), DiffID: digest.FromBytes(tar)}
}

func (b *builtRepository) Open(ctx context.Context, blob v1.Descriptor, from, to int64) (io.ReadCloser, error) {
	if data, isBuilt := b.blobs[blob.Digest]; isBuilt {
		return io.NopCloser(bytes.NewReader(data[from:to])), nil
	}
	return b.Repository.Open(ctx, blob, from, to)
}
