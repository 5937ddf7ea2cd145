package prune

// This file decides what stays. It asks the registry nothing.

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func (r *repository) markNeeded() {
	for _, name := range r.kept {
		if manifest := r.find(name.Version()); manifest != nil {
			r.need(manifest.Digest, name.String()+" needs it")
		}
	}
	r.needOthersTags()
	r.needIndexesOfKept()
	// An attachment may have its own, as a signed SBOM does.
	for foundMore := true; foundMore; {
		foundMore = r.needAttachments()
	}
}

func (r *repository) need(root digest.Digest, why string) {
	for _, manifest := range r.under(root) {
		if r.needed[manifest] == "" {
			r.needed[manifest] = why
		}
	}
}

func (r *repository) needOthersTags() {
	for _, tag := range slices.Sorted(maps.Keys(r.tags)) {
		if !r.isOldTag(tag) && !r.isReferrersList(tag) {
			r.need(r.tags[tag], "the tag "+tag+" needs it")
		}
	}
}

// isOldTag reports whether a tag still has what an old bundle has given it.
func (r *repository) isOldTag(tag string) bool {
	return slices.ContainsFunc(r.old, func(item *store.Item) bool {
		isPinsOwn := item.Source.Digest != "" && tag == item.DigestTag()
		return item.Digest == r.tags[tag] && (isPinsOwn || slices.Contains(item.Tags, tag))
	})
}

// isReferrersList knows that some mirroring tools give an image itself such a tag.
func (r *repository) isReferrersList(tag string) bool {
	return referrersTag.MatchString(tag) && r.find(tag).Index && tag != oci.ReferrersTag(r.tags[tag])
}

// needIndexesOfKept spares the index of a platform that is kept by its own digest. Nothing else would keep a registry
// from collecting that.
func (r *repository) needIndexesOfKept() {
	for _, name := range r.kept {
		pinned := digest.Digest(name.Digest)
		if r.manifests[pinned] == nil || r.isUnderNeededTag(pinned) {
			continue
		}
		for _, item := range r.old {
			if slices.Contains(r.under(item.Digest), pinned) {
				r.need(item.Digest, "its platform "+oci.Short(pinned)+" is kept")
			}
		}
	}
}

func (r *repository) isUnderNeededTag(manifest digest.Digest) bool {
	for _, tagged := range r.tags {
		if r.needed[tagged] != "" && slices.Contains(r.under(tagged), manifest) {
			return true
		}
	}
	return false
}

// needAttachments spares those of whatever stays, and reports whether it has found any more.
func (r *repository) needAttachments() (found bool) {
	stays := map[string]bool{}
	for manifest := range r.needed {
		stays[manifest.String()] = true
	}
	for _, item := range r.old {
		// The attachments of a trimmed index are under the digest that it had.
		if item.Image != nil && stays[item.Image.Digest] {
			stays[item.Image.SourceDigest] = true
		}
	}
	for _, item := range r.old {
		if item.Attachment != nil && stays[item.Attachment.Subject] && r.needed[item.Digest] == "" {
			r.need(item.Digest, "its image stays")
			found = true
		}
	}
	return found
}

func (r *repository) decide(ctx context.Context) {
	for _, item := range r.old {
		if r.staysAsExpected(item) {
			continue
		}
		outcome := &Outcome{Item: item, Target: r.siteName(item), Spared: r.whySpared(item)}
		if outcome.Spared == "" {
			outcome.manifests = slices.DeleteFunc(r.manifestsOf(ctx, item), func(manifest digest.Digest) bool {
				return r.manifests[manifest] == nil || r.needed[manifest] != ""
			})
		}
		isListed := func(listed *Outcome) bool { return listed.Target == outcome.Target }
		isThere := outcome.Spared != "" || len(outcome.manifests) > 0
		if isThere && !slices.ContainsFunc(r.outcomes, isListed) {
			r.outcomes = append(r.outcomes, outcome)
			r.doomed = append(r.doomed, outcome.manifests...)
		}
	}
	r.noteOthersAttachments()
}

// staysAsExpected reports whether an item needs no word: it is kept by its own name, or is attached to what stays.
func (r *repository) staysAsExpected(item *store.Item) bool {
	own := r.siteName(item)
	isOwn := func(name ref.Ref) bool { return name.Version() == own.Tag || name.Version() == own.Digest }
	return r.needed[item.Digest] != "" && (item.Attachment != nil || slices.ContainsFunc(r.kept, isOwn))
}

// whySpared returns "" for an item that is to go, or is gone.
func (r *repository) whySpared(item *store.Item) string {
	if r.manifests[item.Digest] == nil {
		return ""
	}
	return r.needed[item.Digest]
}

// siteName has the item's tag only if that has not moved on.
func (r *repository) siteName(item *store.Item) ref.Ref {
	name := item.SiteName()
	if r.tags[name.Tag] != item.Digest {
		return remote.WithVersion(name, item.Digest.String())
	}
	return name
}

// noteOthersAttachments lists the signatures that the site has added to what goes. They are not airgap's to delete.
func (r *repository) noteOthersAttachments() {
	for _, tag := range slices.Sorted(maps.Keys(r.tags)) {
		isAttached := func(subject digest.Digest) bool { return strings.HasPrefix(tag, oci.ReferrersTag(subject)+".") }
		if !r.isOldTag(tag) && slices.ContainsFunc(r.doomed, isAttached) {
			const why = "it is not as the old bundles have brought it"
			r.outcomes = append(r.outcomes, &Outcome{Target: remote.WithVersion(r.name, tag), Spared: why})
		}
	}
}
