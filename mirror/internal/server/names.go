package server

import (
	"errors"
	"fmt"
	"strings"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// findRepository returns the repository at a path and, found or not, its name as the install knows it.
// The namespace is the registry that this one stands in for, which containerd tells its mirrors.
func (h *Handler) findRepository(path, namespace string) (oci.Browsable, string, error) {
	name := h.installsName(path, namespace)
	repository, err := h.openMapped(namespace, path)
	if errors.Is(err, oci.ErrNotFound) {
		repository, err = h.open(h.siteName(path))
	}
	isSound := err == nil || errors.Is(err, oci.ErrNotFound)
	if isSound && h.opts.Behind != nil {
		repository, err = h.opts.Behind(repository, name), nil
	}
	return repository, strings.TrimPrefix(name.Repository(), "/"), err
}

func (h *Handler) siteName(path string) ref.Ref {
	return ref.Ref{Host: h.opts.Mapping.Host(), Path: path}
}

// installsName returns the repository that a request stands for. It has no Host if the request does not tell it.
func (h *Handler) installsName(path, namespace string) ref.Ref {
	asked, hasNamespace := nameIn(namespace, path)
	if hasNamespace && namespace != h.opts.Mapping.Host() {
		return h.withoutRulesPrefix(asked)
	}
	if name, ok := h.opts.Mapping.Source(h.siteName(path)); ok {
		return name
	}
	return ref.Ref{Path: path}
}

// withoutRulesPrefix undoes a mirror rule that has turned the path into the site's, as those of airgap config do.
func (h *Handler) withoutRulesPrefix(asked ref.Ref) ref.Ref {
	parts := strings.Split(asked.Path, "/")
	for i := range parts {
		name, _ := nameIn(asked.Host, strings.Join(parts[i:], "/"))
		if target, err := h.opts.Mapping.Target(name); err == nil && target.Path == asked.Path {
			return name
		}
	}
	return asked
}

func nameIn(namespace, path string) (ref.Ref, bool) {
	name, err := ref.Parse(namespace + "/" + path)
	return ref.Ref{Host: name.Host, Path: name.Path}, err == nil && ref.IsHost(namespace)
}

// openMapped returns the repository that the mapping gives an upstream name.
func (h *Handler) openMapped(namespace, path string) (oci.Browsable, error) {
	upstream, ok := nameIn(namespace, path)
	if !ok {
		return nil, oci.ErrNotFound
	}
	siteName, err := h.opts.Mapping.Target(upstream)
	if err != nil {
		return nil, oci.ErrNotFound
	}
	return h.open(siteName)
}

func (h *Handler) open(siteName ref.Ref) (oci.Browsable, error) {
	found, err := h.source.Repository(siteName)
	if err != nil {
		return nil, err
	}
	repository, ok := found.(oci.Browsable)
	if !ok {
		return nil, fmt.Errorf("%s cannot be served: its source is a %T", siteName.Path, found)
	}
	return repository, nil
}
