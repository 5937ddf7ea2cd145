package prune

import (
	"context"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
)

// delete removes each old item before the children of any. Some registries refuse to delete what an index lists, and
// two old indexes may share a child. An image goes before its attachments, so none that stays has lost its signature.
func (r *repository) delete(ctx context.Context) {
	outcomes := r.inOrder()
	for _, outcome := range outcomes {
		if outcome.Err = r.deleteRoot(ctx, outcome); outcome.Err != nil {
			return
		}
	}
	for _, outcome := range outcomes {
		for _, manifest := range outcome.manifests[1:] {
			if outcome.Err = r.deleteManifest(ctx, outcome, manifest); outcome.Err != nil {
				return
			}
		}
	}
}

// inOrder returns the outcomes that delete: indexes, then other images, then attachments.
func (r *repository) inOrder() []*Outcome {
	var indexes, images, attachments []*Outcome
	for _, outcome := range r.outcomes {
		switch {
		case outcome.Spared != "":
		case outcome.Item.Attachment != nil:
			attachments = append(attachments, outcome)
		case r.manifests[outcome.manifests[0]].Index:
			indexes = append(indexes, outcome)
		default:
			images = append(images, outcome)
		}
	}
	return slices.Concat(indexes, images, attachments)
}

func (r *repository) deleteRoot(ctx context.Context, outcome *Outcome) error {
	if outcome.Item.IsReferrer() {
		if err := r.unlistReferrers(ctx, digest.Digest(outcome.Item.Attachment.Subject)); err != nil {
			return err
		}
	}
	if err := r.deleteManifest(ctx, outcome, outcome.manifests[0]); err != nil {
		return err
	}
	if outcome.Target.Tag == "" {
		return nil
	}
	current, err := r.site.Current(ctx, outcome.Target.Tag)
	if current == outcome.Item.Digest {
		outcome.Deleted = false
		return hint.Errorf("the registry has taken the request to delete it, and still has it").
			WithFix("delete it with the registry's own tools")
	}
	outcome.Deleted = err == nil // also if it has gone with another
	return err
}

func (r *repository) deleteManifest(ctx context.Context, outcome *Outcome, manifest digest.Digest) error {
	deleted, err := r.site.DeleteManifest(ctx, manifest)
	outcome.Deleted = outcome.Deleted || deleted
	return err
}

// unlistReferrers takes those that go out of the index that stands in for the referrers API.
func (r *repository) unlistReferrers(ctx context.Context, subject digest.Digest) error {
	tag := oci.ReferrersTag(subject)
	list := r.find(tag)
	if list == nil || !r.isReferrersList(tag) || r.needed[list.Digest] != "" {
		return nil
	}
	delete(r.tags, tag) // once is enough for all of the subject's referrers
	isDoomed := func(entry v1.Descriptor) bool { return slices.Contains(r.doomed, entry.Digest) }
	rest := slices.DeleteFunc(slices.Clone(list.Children), isDoomed)
	if len(rest) == len(list.Children) {
		return nil
	}
	if len(rest) > 0 {
		shorter, err := oci.Parse(oci.NewIndex(rest), "")
		if err != nil {
			return err
		}
		if _, err := r.site.ForPush().PutManifest(ctx, tag, shorter); err != nil {
			return err
		}
	}
	_, err := r.site.DeleteManifest(ctx, list.Digest)
	return err
}
