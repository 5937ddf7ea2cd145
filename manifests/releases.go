package manifests

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/request/release"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// TryMembers asks for one member in each repository of the releases, and returns an error if the login is
// refused. OpenShift's payload is public and its members are not, so a missing pull secret would
// otherwise show as some 190 failures.
func (r *Result) TryMembers(ctx context.Context) error {
	tried := map[string]bool{}
	for _, f := range r.Findings {
		if len(f.Roles) == 0 || f.Roles[0].Kind != record.RoleMember || tried[f.Source.Repository()] {
			continue
		}
		tried[f.Source.Repository()] = true
		if _, _, err := r.scan.Remote.Manifest(ctx, f.Source); release.Refused(err) {
			return release.Explain(err, f.Source, f.Origin)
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
	// Download opens a URL, with errors like those of a Remote.
	Download func(ctx context.Context, url string) (io.ReadCloser, error)
}

// FetchSignatures fills in the signatures of r.Releases, and returns a warning for each release that
// lacks any. Those in Options.Bundles are used again.
func (r *Result) FetchSignatures(ctx context.Context, from SignatureSource) []Note {
	var warnings []Note
	for i := range r.Releases {
		rel := &r.Releases[i]
		for _, earlier := range r.scan.Bundles.Releases() {
			if earlier.Digest == rel.Digest && from.Store == "" && len(earlier.Signatures) > 0 {
				rel.Signatures = slices.Clone(earlier.Signatures)
			}
		}
		store, reason, hint := cmp.Or(from.Store, release.Store(rel.Ref)), "", "name another store, or a folder copied from one, with --signature-store"
		switch {
		case len(rel.Signatures) > 0:
			continue
		case store == "":
			reason, hint = rel.Ref.Repository()+" is no product's own repository, so its store is not known", "name the store with --signature-store"
		case from.Store == "" && from.Redirected != nil && from.Redirected(rel.Ref):
			reason, hint = "its payload comes from a source mirror, so the product's store is not asked", "to ask it all the same, add --signature-store "+store
		default:
			var err error
			if rel.Signatures, err = release.Signatures(ctx, from.Download, store, rel.Digest); err == nil {
				continue
			}
			reason, _, _ = strings.Cut(err.Error(), "\n")
		}
		problem := "no signature for release %s, which an upgrade to it needs (an install does not): %s\n  hint: %s"
		if len(rel.Signatures) > 0 {
			problem = "release %s may have more signatures than were fetched: %s\n  hint: %s"
		}
		warnings = append(warnings, Note{Message: fmt.Sprintf(problem, rel.Version, reason, hint), Warning: true})
	}
	return warnings
}
