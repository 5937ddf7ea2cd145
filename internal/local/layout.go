package local

// This file reads the index.json of an OCI layout.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// attachmentTag matches the end of a name under which cosign keeps what it attaches, or a list of referrers is.
var attachmentTag = regexp.MustCompile(`(?:^|:)(sha256-[0-9a-f]{64}(?:\.\w+)?)$`)

func (a *Archive) readIndex() error {
	var index v1.Index
	if _, err := readJSON(a.files, v1.ImageIndexFile, &index); err != nil {
		return err
	}
	var unnamed []v1.Descriptor
	for _, entry := range index.Manifests {
		isPlaced, err := a.addEntry(entry)
		if err != nil {
			return err
		}
		if !isPlaced {
			unnamed = append(unnamed, entry)
		}
	}
	for _, entry := range unnamed {
		if !a.isPartOfImage(entry.Digest) {
			a.Unnamed = append(a.Unnamed, cmp.Or(nameOf(entry), oci.Short(entry.Digest)))
		}
	}
	return nil
}

func nameOf(entry v1.Descriptor) string {
	return cmp.Or(entry.Annotations[oci.ContainerdName], entry.Annotations[v1.AnnotationRefName])
}

// addEntry reports false for an entry that has no full name, and is attached to nothing.
func (a *Archive) addEntry(entry v1.Descriptor) (bool, error) {
	manifest, err := a.manifest(entry.Digest)
	if err != nil {
		return false, err
	}
	written := nameOf(entry)
	if manifest.Subject != "" {
		a.referrers[manifest.Subject] = append(a.referrers[manifest.Subject], manifest.Referrer())
	}
	if match := attachmentTag.FindStringSubmatch(written); match != nil {
		a.attachments[match[1]] = manifest
		return true, nil
	}
	// The specification allows a bare tag here, and many tools write one.
	name, err := ref.Parse(written)
	if err != nil || !strings.ContainsAny(written, "/:") {
		return manifest.Subject != "", nil
	}
	saved, err := a.savedPart(name, manifest)
	if err != nil {
		return false, fmt.Errorf("%s: %w", name, err)
	}
	return true, a.addImage(name, saved)
}

// savedPart returns an image without the platforms that the archive lacks. Docker and containerd save a whole
// index, and only the platforms that they have pulled. An index that is named by its digest cannot change.
func (a *Archive) savedPart(name ref.Ref, manifest *oci.Manifest) (*oci.Manifest, error) {
	if !manifest.Index {
		return manifest, a.checkBlobs(manifest)
	}
	if name.Digest != "" {
		return manifest, nil
	}
	saved, err := manifest.WithChildren(a.savedChild)
	if err != nil || saved == manifest {
		return saved, err
	}
	for _, child := range saved.Children {
		a.Partial[name] = oci.AddPlatform(a.Partial[name], oci.PlatformOf(child))
	}
	if len(a.Partial[name]) == 0 {
		return nil, errors.New("none of its platforms is there in full")
	}
	a.made[saved.Digest] = saved
	return saved, nil
}

// savedChild returns nil for a child that is not all there. One that is damaged stays, for its reader to report.
func (a *Archive) savedChild(child v1.Descriptor) *oci.Manifest {
	manifest, err := a.manifest(child.Digest)
	if err == nil {
		err = a.checkBlobs(manifest)
	}
	if errors.Is(err, oci.ErrNotFound) {
		return nil
	}
	return &oci.Manifest{Digest: child.Digest}
}

func (a *Archive) checkBlobs(image *oci.Manifest) error {
	for _, blob := range image.Blobs {
		isForeign := len(blob.URLs) > 0
		if _, exists := a.files.size(a.fileOf(blob.Digest)); !exists && !isForeign {
			return fmt.Errorf("its blob %s is %w", oci.Short(blob.Digest), oci.ErrNotFound)
		}
	}
	return nil
}

// isPartOfImage reports whether a manifest is that of a named image, or is in the index of one.
func (a *Archive) isPartOfImage(part digest.Digest) bool {
	hasIt := func(name ref.Ref) bool {
		return a.images[name].Digest == part || oci.Lists(a.images[name].Children, part)
	}
	return slices.ContainsFunc(a.Names(), hasIt)
}
