package registry

import (
	"context"
	"errors"
	"net/http"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
)

// DeleteManifest removes a manifest, and with it all of its tags. It reports false if the registry has none to delete.
func (r Repository) DeleteManifest(ctx context.Context, manifest digest.Digest) (deleted bool, err error) {
	err = r.deleteWith(ctx, "pull,push,delete", manifest)
	// Quay gives no token for a right that it does not know, and lets whoever may push delete.
	if StatusOf(err) == http.StatusBadRequest || StatusOf(err) == http.StatusUnauthorized {
		if second := r.deleteWith(ctx, "pull,push", manifest); !errors.Is(second, ErrUnauthorized) {
			err = second
		}
	}
	switch {
	case StatusOf(err) == http.StatusNotFound:
		return false, nil
	case errors.Is(err, ErrUnauthorized):
		return false, hint.Wrap(err).WithFix("use a login that may delete")
	case StatusOf(err) == http.StatusMethodNotAllowed:
		return false, hint.Wrap(err).WithFix("let the registry delete; in distribution, that is storage.delete.enabled")
	}
	return err == nil, err
}

func (r Repository) deleteWith(ctx context.Context, rights string, manifest digest.Digest) error {
	r.rights = rights
	request := r.manifestRequest(http.MethodDelete, manifest.String())
	_, err := r.client.fetch(ctx, request, r.manifestName(manifest.String()), maxErrorBody)
	return err
}
