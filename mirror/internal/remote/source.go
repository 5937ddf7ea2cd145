// Package remote presents registries as an oci.Source. It applies source mirrors, and fetches each manifest once.
package remote

import (
	"context"
	"maps"
	"strings"
	"sync"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/cache"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Source reads images from registries. A tag that it has once resolved keeps its digest.
// It is safe for concurrent use.
type Source struct {
	client  *registry.Client
	mirrors Mirrors
	cache   cache.Dir

	mu      sync.Mutex
	tags    map[ref.Ref]digest.Digest
	fetches map[ref.Ref]*manifestFetch // by tag or by digest, never by both

	offered   map[digest.Digest][]byte // manifests from bundles
	offeredIn map[string]bool          // the repositories of those bundles' images
}

// manifestFetch is one request for a manifest, whose answer all callers share.
type manifestFetch struct {
	done chan struct{} // closed once the rest is set

	manifest  *oci.Manifest
	err       error
	abandoned bool // the context of the caller that made the request has ended
}

// NewSource returns a source that reads through client.
func NewSource(client *registry.Client, mirrors Mirrors) *Source {
	return &Source{
		client:  client,
		mirrors: mirrors,
		tags:    map[ref.Ref]digest.Digest{},
		fetches: map[ref.Ref]*manifestFetch{},

		offered:   map[digest.Digest][]byte{},
		offeredIn: map[string]bool{},
	}
}

// Repository implements oci.Source. It never fails.
func (s *Source) Repository(name ref.Ref) (oci.Repository, error) {
	return s.Cached(name), nil
}

// Cached returns the repository that name's content is fetched from.
func (s *Source) Cached(name ref.Ref) CachedRepository {
	return CachedRepository{Repository: s.Uncached(name), source: s, name: name}
}

// Uncached is Cached for a caller that reads more manifests than are worth keeping.
func (s *Source) Uncached(name ref.Ref) Repository {
	host, path := s.mirrors.locate(name)
	return Repository{s.client.Repository(host, path)}
}

// ResolvedTags returns the digest of every tag that has been resolved or pinned.
func (s *Source) ResolvedTags() map[ref.Ref]digest.Digest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.tags)
}

// Pin makes tags resolve to the given digests, whatever the registries say.
func (s *Source) Pin(tags map[ref.Ref]digest.Digest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.tags, tags)
}

// CachedRepository is a Repository whose manifests its Source keeps.
type CachedRepository struct {
	Repository
	source *Source
	name   ref.Ref
}

// Manifest fetches a manifest, unless the source has it or is fetching it already.
func (r CachedRepository) Manifest(ctx context.Context, tagOrDigest string) (*oci.Manifest, error) {
	for {
		fetch := r.source.sharedFetch(ctx, WithVersion(r.name, tagOrDigest))
		select {
		case <-fetch.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		// That another caller has given up says nothing about the manifest.
		if !fetch.abandoned || ctx.Err() != nil {
			return fetch.manifest, fetch.err
		}
	}
}

// sharedFetch returns the one fetch of a manifest. If there is none yet, it makes it, and returns once it is done.
func (s *Source) sharedFetch(ctx context.Context, name ref.Ref) *manifestFetch {
	name, fetch, isNew := s.claimFetch(name)
	if !isNew {
		return fetch
	}
	defer close(fetch.done)
	fetch.manifest, fetch.err = s.fetch(ctx, name)

	s.mu.Lock()
	defer s.mu.Unlock()
	if fetch.err != nil {
		fetch.abandoned = ctx.Err() != nil
		delete(s.fetches, name) // the next caller tries again
	} else if name.Digest == "" {
		s.tags[name] = fetch.manifest.Digest
		s.fetches[WithVersion(name, fetch.manifest.Digest.String())] = fetch
	}
	return fetch
}

// claimFetch returns a manifest's fetch and the name under which it is kept, and whether it is the caller's to make.
func (s *Source) claimFetch(name ref.Ref) (ref.Ref, *manifestFetch, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if resolved, ok := s.tags[name]; ok {
		name = WithVersion(name, resolved.String())
	}
	if fetch, ok := s.fetches[name]; ok {
		return name, fetch, false
	}
	s.fetches[name] = &manifestFetch{done: make(chan struct{})}
	return name, s.fetches[name], true
}

// WithVersion returns the name of a tag or a digest in name's repository.
func WithVersion(name ref.Ref, tagOrDigest string) ref.Ref {
	// No tag has a colon.
	if strings.Contains(tagOrDigest, ":") {
		return ref.Ref{Host: name.Host, Path: name.Path, Digest: tagOrDigest}
	}
	return ref.Ref{Host: name.Host, Path: name.Path, Tag: tagOrDigest}
}
