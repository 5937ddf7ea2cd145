package command

import (
	"context"
	"time"

	"github.com/airgap-tools/airgap/manifests"
)

// storeStall is how long a signature store may stay silent. Many connected hosts reach only their
// registries, and a bundle is good for an install without the signature.
const storeStall = 2 * time.Second

// completeReleases tries the pull secret and fetches the signatures, before any layer moves.
func (f *writeFlags) completeReleases(ctx context.Context, t *terminal, result *manifests.Result) error {
	if err := result.TryMembers(ctx); err != nil && !f.opts.KeepGoing {
		return err
	}
	// A lock file has the signatures that it was made with.
	wantsSignatures := !f.opts.NoSignatures && !f.locked
	if len(result.Releases) == 0 || !wantsSignatures {
		return nil
	}

	impatient := f.from.registry
	impatient.FailFast = true
	if impatient.Stall == 0 {
		impatient.Stall = storeStall
	}
	client, err := impatient.client(t)
	if err != nil {
		return err
	}
	notes := result.FetchSignatures(ctx, manifests.SignatureSource{
		Store:      f.signatureStore,
		Redirected: client.Redirected,
		Download:   client.Download,
	})
	printNotes(t, notes)
	return ctx.Err()
}
