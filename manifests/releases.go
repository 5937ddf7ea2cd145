package manifests

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/manifests/internal/request/release"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// TryMembers asks for one member in each repository of the releases, and returns an error if the login is
// refused. OpenShift's payload is public and its members are not, so a missing pull secret would
// otherwise show as some 190 failures.
func (r *Result) TryMembers(ctx context.Context) error {
	tried := map[string]bool{}
	for _, finding := range r.Findings {
		isMember := len(finding.Roles) > 0 && finding.Roles[0].Kind == record.RoleMember
		if !isMember || tried[finding.Source.Repository()] {
			continue
		}
		tried[finding.Source.Repository()] = true
		repository, err := r.scan.Remote.Repository(finding.Source)
		if err != nil {
			return err
		}
		if _, err := repository.Manifest(ctx, finding.Source.Version()); errors.Is(err, oci.ErrUnauthorized) {
			return release.Explain(err, finding.Source, finding.Origin)
		}
	}
	return nil
}

// SignatureSource says where the signatures of releases come from.
type SignatureSource struct {
	// Store is a URL or a folder. If it is empty, each release's is that of its product.
	Store string
	// Redirected reports whether a payload is fetched from somewhere else than its name says. The product's
	// store is then not asked, since this host may have no business with the internet.
	Redirected func(payload ref.Ref) bool
	// Download opens a URL, as a Remote does.
	Download func(ctx context.Context, url string) (io.ReadCloser, error)
}

// FetchSignatures fills in the signatures of r.Releases, and returns a warning for each release that
// lacks any. Those in Options.Bundles are used again.
func (r *Result) FetchSignatures(ctx context.Context, from SignatureSource) []Note {
	var warnings []Note
	for i := range r.Releases {
		payload := &r.Releases[i]
		if from.Store == "" {
			r.reuseSignatures(payload)
		}
		if len(payload.Signatures) > 0 {
			continue
		}
		if err := from.fetch(ctx, payload); err != nil {
			warnings = append(warnings, signatureWarning(payload, err))
		}
	}
	return warnings
}

func (r *Result) reuseSignatures(payload *record.Release) {
	for _, earlier := range r.scan.Bundles.Releases() {
		if earlier.Digest == payload.Digest && len(earlier.Signatures) > 0 {
			payload.Signatures = slices.Clone(earlier.Signatures)
		}
	}
}

// fetch sets a release's signatures. With an error it sets the ones that it got first.
func (from SignatureSource) fetch(ctx context.Context, payload *record.Release) error {
	store := cmp.Or(from.Store, release.Store(payload.Ref))
	if store == "" {
		return hint.Errorf("%s is no product's own repository, so its store is not known", payload.Ref.Repository()).
			WithFix("name the store with --signature-store")
	}
	redirected := from.Redirected != nil && from.Redirected(payload.Ref)
	if from.Store == "" && redirected {
		return hint.Errorf("its payload comes from a source mirror, so the product's store is not asked").
			WithFix("to ask it all the same, add --signature-store %s", store)
	}
	var err error
	payload.Signatures, err = release.Signatures(ctx, from.Download, store, payload.Digest)
	if err != nil {
		return hint.Wrap(err).WithFix("name another store, or a folder copied from one, with --signature-store")
	}
	return nil
}

func signatureWarning(payload *record.Release, err error) Note {
	problem := "no signature for release %s, which an upgrade to it needs (an install does not): %s"
	if len(payload.Signatures) > 0 {
		problem = "release %s may have more signatures than were fetched: %s"
	}
	return Note{Message: fmt.Sprintf(problem, payload.Version, err), Fix: hint.Fix(err), Warning: true}
}
