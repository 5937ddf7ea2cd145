package server

import (
	"errors"
	"fmt"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// findRepository returns the repository at a path and, found or not, its name as the install knows it.
// The namespace is the registry that this one stands in for, which containerd tells its mirrors.
func (h *Handler) findRepository(path, namespace string) (Repository, string, error) {
	name := path
	if upstream, ok := upstreamName(namespace, path); ok {
		name = upstream.Repository()
		repository, err := h.openMapped(upstream)
		if !errors.Is(err, oci.ErrNotFound) {
			return repository, name, err
		}
	}

	siteName := ref.Ref{Host: h.opts.Mapping.Host(), Path: path}
	if upstream, ok := h.opts.Mapping.Source(siteName); ok {
		name = upstream.Repository()
	}
	repository, err := h.open(siteName)
	return repository, name, err
}

func upstreamName(namespace, path string) (ref.Ref, bool) {
	name, err := ref.Parse(namespace + "/" + path)
	return name, err == nil && ref.IsHost(namespace)
}

// openMapped returns the repository that the mapping gives an upstream name.
func (h *Handler) openMapped(upstream ref.Ref) (Repository, error) {
	siteName, err := h.opts.Mapping.Target(upstream)
	if err != nil {
		return nil, oci.ErrNotFound
	}
	return h.open(siteName)
}

func (h *Handler) open(siteName ref.Ref) (Repository, error) {
	found, err := h.source.Repository(siteName)
	if err != nil {
		return nil, err
	}
	repository, ok := found.(Repository)
	if !ok {
		return nil, fmt.Errorf("%s cannot be served: its source is a %T", siteName.Path, found)
	}
	return repository, nil
}
