// Package local reads images that are in files: the archives of "docker save", "podman save" and "ctr export",
// compressed or not, and OCI layouts. It unpacks nothing to the disk. It also writes a Docker archive.
package local

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Archive is an oci.Source. It is safe for concurrent use.
type Archive struct {
	Path string
	// Unnamed are the images that have no full name, each by its tag or else its digest.
	Unnamed []string
	// Partial has the platforms of each image that was saved without the others of its index.
	Partial map[ref.Ref][]record.Platform

	files       files
	images      map[ref.Ref]*oci.Manifest
	attachments map[string]*oci.Manifest // by cosign's tag
	referrers   map[digest.Digest][]v1.Descriptor
	// A Docker archive has no manifests, and names its blobs in its own way.
	made      map[digest.Digest]*oci.Manifest
	blobFiles map[digest.Digest]string
}

// Open reads the list of an archive's images. That takes one pass through a compressed one.
func Open(ctx context.Context, path string) (*Archive, error) {
	files, err := openFiles(ctx, path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	a := &Archive{
		Path:        path,
		Partial:     map[ref.Ref][]record.Platform{},
		files:       files,
		images:      map[ref.Ref]*oci.Manifest{},
		attachments: map[string]*oci.Manifest{},
		referrers:   map[digest.Digest][]v1.Descriptor{},
		made:        map[digest.Digest]*oci.Manifest{},
		blobFiles:   map[digest.Digest]string{},
	}
	if err := a.readLists(); err != nil {
		a.Close()
		return nil, unreadable(path, err)
	}
	return a, nil
}

func unreadable(path string, err error) error {
	return hint.Errorf("cannot read the images in %s: %w", path, safefile.Cause(err)).
		WithDefaultFix("save or copy it again")
}

// readLists prefers index.json, whose manifests keep their digests. Newer Docker archives have both lists.
func (a *Archive) readLists() error {
	_, hasIndex := a.files.size(v1.ImageIndexFile)
	_, hasDockerList := a.files.size(dockerListFile)
	if !hasIndex && !hasDockerList {
		return fmt.Errorf("it has neither %s nor %s, and may be cut short", v1.ImageIndexFile, dockerListFile)
	}
	if hasIndex {
		if err := a.readIndex(); err != nil {
			return err
		}
	}
	if hasDockerList {
		if err := a.readDockerList(); err != nil {
			return err
		}
	}
	if len(a.images) == 0 && len(a.Unnamed) == 0 {
		return errors.New("it lists no image")
	}
	return nil
}

// Close ends the reading.
func (a *Archive) Close() { a.files.close() }

// Names returns those of the archive's images, sorted.
func (a *Archive) Names() []ref.Ref { return slices.SortedFunc(maps.Keys(a.images), ref.Compare) }

// addImage refuses a second image of one name.
func (a *Archive) addImage(name ref.Ref, manifest *oci.Manifest) error {
	if other := a.images[name]; other != nil && other.Digest != manifest.Digest {
		return hint.Errorf("it gives the name %s to two images", name).WithFix("save each under a name of its own")
	}
	a.images[name] = manifest
	return nil
}

// find returns the image that a pull of a name would get, or nil.
func (a *Archive) find(name ref.Ref) *oci.Manifest {
	if exact := a.images[name]; exact != nil {
		return exact
	}
	for _, listed := range a.Names() {
		manifest := a.images[listed]
		answers := name.Version() == manifest.Digest.String() || name.Version() == listed.Tag
		if answers && listed.Repository() == name.Repository() {
			return manifest
		}
	}
	return nil
}

// Set is several archives.
type Set []*Archive

// OpenAll opens each path.
func OpenAll(ctx context.Context, paths []string) (Set, error) {
	var set Set
	for _, path := range paths {
		archive, err := Open(ctx, path)
		if err != nil {
			set.Close()
			return nil, err
		}
		set = append(set, archive)
	}
	return set, nil
}

// Close closes each archive.
func (s Set) Close() {
	for _, archive := range s {
		archive.Close()
	}
}

// SourceOf returns the archive that has an image, or else the given source. Archives must not disagree.
func (s Set) SourceOf(name ref.Ref, otherwise oci.Source) (oci.Source, error) {
	var first *Archive
	for _, archive := range s {
		manifest := archive.find(name)
		if manifest == nil {
			continue
		}
		if first == nil {
			first = archive
		} else if first.find(name).Digest != manifest.Digest {
			return nil, hint.Errorf("%s and %s have different images of this name", first.Path, archive.Path).
				WithFix("give only one of them, or leave one out with --skip")
		}
	}
	if first == nil {
		return otherwise, nil
	}
	return first, nil
}
