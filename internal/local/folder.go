package local

// This file reads an image that is named by its folder, as oci:///PATH. Unlike those of an Archive, it needs no name.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
)

// Layout is the folder of an OCI image layout, as an oci.Repository. The tag "" stands for its only image.
type Layout string

// Resolve implements oci.Repository.
func (l Layout) Resolve(ctx context.Context, tagOrDigest string) (v1.Descriptor, error) {
	return oci.ResolveByReading(ctx, l, tagOrDigest)
}

// Manifest implements oci.Repository.
func (l Layout) Manifest(ctx context.Context, tagOrDigest string) (*oci.Manifest, error) {
	if want := digest.Digest(tagOrDigest); want.Validate() == nil {
		return readManifest(l.blobPath(want), want)
	}
	index, err := readManifest(filepath.Join(string(l), v1.ImageIndexFile), "")
	if err != nil {
		return nil, hint.Wrap(err).WithFix("name the folder of an OCI layout, as 'skopeo copy' writes one")
	}
	if tagOrDigest == "" && isOneImage(index) {
		return index, nil
	}
	var named []v1.Descriptor
	for _, entry := range index.Children {
		if tagOrDigest == "" || entry.Annotations[v1.AnnotationRefName] == tagOrDigest {
			named = append(named, entry)
		}
	}
	if len(named) != 1 {
		return nil, hint.Errorf("the layout has %d images that this could mean", len(named)).
			WithFix("name one by its tag, as oci:///PATH:TAG")
	}
	return l.Manifest(ctx, named[0].Digest.String())
}

// isOneImage reports whether a layout's own index lists the platforms of an image, as those of oc-mirror 1 do.
func isOneImage(index *oci.Manifest) bool {
	isImageByItself := func(entry v1.Descriptor) bool {
		return entry.Platform == nil || entry.Annotations[v1.AnnotationRefName] != ""
	}
	return len(index.Children) > 1 && !slices.ContainsFunc(index.Children, isImageByItself)
}

// Open implements oci.Repository.
func (l Layout) Open(_ context.Context, blob v1.Descriptor, from, to int64) (io.ReadCloser, error) {
	file, err := openInLayout(l.blobPath(blob.Digest))
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, from, to-from), file}, nil
}

func (l Layout) blobPath(blob digest.Digest) string {
	return filepath.Join(string(l), v1.ImageBlobsDir, blob.Algorithm().String(), blob.Encoded())
}

func readManifest(path string, want digest.Digest) (*oci.Manifest, error) {
	file, err := openInLayout(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, oci.MaxManifest))
	if err != nil {
		return nil, err
	}
	return oci.Parse(raw, want)
}

func openInLayout(path string) (*os.File, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w", path, oci.ErrNotFound)
	}
	return file, err
}

// ParseAddress reads oci:///PATH[:TAG]. It reports false for any other text.
func ParseAddress(address string) (layout Layout, tag string, ok bool) {
	folder, ok := strings.CutPrefix(address, "oci:")
	folder = strings.TrimPrefix(folder, "//")
	colon := strings.LastIndex(folder, ":")
	if colon > strings.LastIndexAny(folder, `/\`) {
		return Layout(folder[:colon]), folder[colon+1:], ok
	}
	return Layout(folder), "", ok
}
