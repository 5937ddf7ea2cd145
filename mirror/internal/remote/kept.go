package remote

// This file spares pulls. Docker Hub counts each GET of a manifest, and no HEAD.

import (
	"context"
	"maps"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/cache"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// KeepIn has the source keep manifests between runs. Call it before anything is read.
func (s *Source) KeepIn(dir cache.Dir) { s.cache = dir }

// Offer gives the source the manifests of a bundle, by digest, and the names of its images.
func (s *Source) Offer(manifests map[digest.Digest][]byte, names []ref.Ref) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.offered, manifests)
	for _, name := range names {
		s.offeredIn[name.Repository()] = true
	}
}

// fetch pulls a manifest, unless a HEAD shows that the registry would give one that is at hand.
func (s *Source) fetch(ctx context.Context, name ref.Ref) (*oci.Manifest, error) {
	repository := s.Uncached(name)
	if s.mayHave(name) {
		current, err := repository.Head(ctx, name.Version())
		if err != nil && !registry.Refused(err) {
			return nil, err
		}
		isAsked := name.Digest == "" || name.Digest == current.Digest.String()
		if kept := s.kept(current.Digest); kept != nil && isAsked {
			return kept, nil
		}
	}
	manifest, err := repository.Manifest(ctx, name.Version())
	if err != nil {
		return nil, err
	}
	s.cache.Sub("manifests").Write(manifest.Digest.Encoded(), manifest.Raw)
	if name.Digest == "" {
		s.cache.Sub("tags").Write(tagKey(name), nil)
	}
	return manifest, nil
}

// mayHave reports whether a HEAD is worth its round trip.
func (s *Source) mayHave(name ref.Ref) bool {
	if name.Digest != "" {
		return s.kept(digest.Digest(name.Digest)) != nil
	}
	s.mu.Lock()
	isOffered := s.offeredIn[name.Repository()]
	s.mu.Unlock()
	return isOffered || s.cache.Sub("tags").Use(tagKey(name))
}

// tagKey names the empty entry which shows that a tag has been fetched before.
func tagKey(name ref.Ref) string { return digest.FromString(name.String()).Encoded() }

// kept returns a manifest that is at hand and has its digest, or nil.
func (s *Source) kept(want digest.Digest) *oci.Manifest {
	if want.Validate() != nil {
		return nil
	}
	s.mu.Lock()
	raw := s.offered[want]
	s.mu.Unlock()
	if raw == nil {
		raw = s.cache.Sub("manifests").Read(want.Encoded())
	}
	if raw == nil {
		return nil
	}
	manifest, err := oci.Parse(raw, want)
	if err != nil {
		return nil
	}
	return manifest
}
