package command

import (
	"cmp"
	"context"
	"time"

	"github.com/airgap-tools/airgap/manifests"
)

// storeStall is how long a signature store may stay silent. Many connected hosts reach only their
// registries, and a bundle is good for an install without the signature.
const storeStall = 2 * time.Second

// completeReleases tries the pull secret and fetches the signatures, before any layer moves.
func (f *writeFlags) completeReleases(ctx context.Context, t *terminal, result *manifests.Result, registry registryFlags) error {
	if err := result.TryMembers(ctx); err != nil && !f.KeepGoing {
		return err
	}
	// A lock file has the signatures that it was made with.
	if len(result.Releases) == 0 || f.NoSignatures || f.locked {
		return nil
	}
	registry.FailFast, registry.Stall = true, cmp.Or(registry.Stall, storeStall)
	client, err := registry.client(t)
	if err != nil {
		return err
	}
	printNotes(t, result.FetchSignatures(ctx, manifests.SignatureSource{Store: f.signatureStore, Redirected: client.Redirected, Download: client.Download}))
	return ctx.Err()
}
