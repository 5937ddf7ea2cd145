// Package recorder stands behind the bundles in a rehearsal. It notes each image that they lack, and fetches it if
// it may.
package recorder

import (
	"sync"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Recorder is safe for concurrent use, once its fields are set.
type Recorder struct {
	// List gets each miss before the client gets its answer. It may be nil.
	List *List
	// Allowed matches the images to fetch from Upstream, which may be nil if there are none.
	Allowed  glob.Set
	Upstream *remote.Source
	// OnMiss is told of each image once. Its Host is empty if the request did not tell it.
	OnMiss func(image ref.Ref, allowed bool)

	reported sync.Map // of ref.Ref
	// parts has the size of each manifest and blob that a fetched image is made of, by its name with a digest.
	// A pull goes on to ask for these, and they are no misses of their own.
	parts sync.Map
}

// Behind returns a repository that has what bundled has, and records the rest. bundled is nil if the bundles lack
// the whole repository. name is the install's own, and its Host is empty if that is not known.
func (r *Recorder) Behind(bundled oci.Browsable, name ref.Ref) oci.Browsable {
	return &repository{recorder: r, bundled: bundled, name: name}
}

// Close fails if the list lacks a miss.
func (r *Recorder) Close() error {
	if r.List == nil {
		return nil
	}
	return r.List.Close()
}

func (r *Recorder) allows(image ref.Ref) bool {
	return image.Host != "" && r.Allowed.Match(image.String(), image.Repository())
}

func (r *Recorder) record(image ref.Ref) error {
	if r.List != nil {
		if err := r.List.Add(image); err != nil {
			return err
		}
	}
	if _, isRepeat := r.reported.LoadOrStore(image, true); !isRepeat {
		r.OnMiss(image, r.allows(image))
	}
	return nil
}

func (r *Recorder) addParts(name ref.Ref, parts ...v1.Descriptor) {
	for _, part := range parts {
		r.parts.Store(remote.WithVersion(name, part.Digest.String()), part.Size)
	}
}

// partSize reports false for a digest that is no part of an image that was fetched from name's repository.
func (r *Recorder) partSize(name ref.Ref, part digest.Digest) (int64, bool) {
	size, ok := r.parts.Load(remote.WithVersion(name, part.String()))
	if !ok {
		return 0, false
	}
	return size.(int64), true
}
