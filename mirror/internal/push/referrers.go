package push

import (
	"context"
	"maps"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// subject is a manifest in the site that attachments refer to.
type subject struct {
	path   string
	digest digest.Digest
}

// listReferrers makes the referrers that were put findable, in a registry that has no API for them.
func (p *pusher) listReferrers(ctx context.Context) error {
	unlisted := map[subject][]*job{}
	for _, j := range p.jobs {
		if j.isUnlistedReferrer() {
			key := subject{path: j.Target.Path, digest: digest.Digest(j.Attachment.Subject)}
			unlisted[key] = append(unlisted[key], j)
		}
	}
	subjects := slices.Collect(maps.Keys(unlisted))
	return parallel.Each(ctx, p.client.Jobs(), subjects, func(ctx context.Context, s subject) error {
		referrers := unlisted[s]
		slices.SortFunc(referrers, func(a, b *job) int { return ref.Compare(a.Source, b.Source) })
		// One error for the list is enough.
		first := referrers[0]
		first.Err = failure.About(first.Name, addToReferrersTag(ctx, first.site, s.digest, referrers))
		return fatal(ctx, first.Err)
	})
}

func (j *job) isUnlistedReferrer() bool {
	wasPut := j.IsReferrer() && j.Changed
	return wasPut && !j.isListed
}

// addToReferrersTag adds to the index that stands in for the referrers API, and keeps what it lists already.
func addToReferrersTag(ctx context.Context, site remote.Repository, subject digest.Digest, referrers []*job) error {
	tag := oci.ReferrersTag(subject)
	entries, err := listedUnder(ctx, site, tag)
	if err != nil {
		return err
	}
	for _, j := range referrers {
		if !oci.Lists(entries, j.Digest) {
			entries = append(entries, j.Root().Referrer())
		}
	}
	index, err := oci.Parse(oci.NewIndex(entries), "")
	if err != nil {
		return err
	}
	_, err = putConfirmed(ctx, site, tag, index)
	return err
}

// listedUnder returns the entries of the index with a tag, or none if there is no such tag.
func listedUnder(ctx context.Context, site remote.Repository, tag string) ([]v1.Descriptor, error) {
	index, err := site.Manifest(ctx, tag)
	if err == nil {
		return index.Children, nil
	}
	if !registry.Refused(err) {
		return nil, err
	}
	if site.ConfirmsNoTag(ctx, tag, err) {
		return nil, nil
	}
	// The cause is not wrapped, or it would count as a refusal of the referrer.
	return nil, hint.Errorf("cannot read the site's list of referrers, %s, to add to it: %s", tag, err.Error()).
		WithFix("check that the login may pull and list tags, and allow the hosts that the registry redirects to")
}
