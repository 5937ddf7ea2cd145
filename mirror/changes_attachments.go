package mirror

import (
	"cmp"
	"maps"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// AttachmentChange is a signature or another attachment that an image of both a bundle and its base has gained,
// has lost, or has with another digest.
type AttachmentChange struct {
	Change
	Kind string `json:"kind"` // see record.Attachment.Kind
}

// cosignSuffixes end the tags by which an inventory shows attachments.
var cosignSuffixes = []string{".sig", ".att", ".sbom"}

// compareAttachments takes the images that the base has, by name.
func compareAttachments(before map[ref.Ref]record.Image, rec *record.Record) []AttachmentChange {
	var changes []AttachmentChange
	for _, image := range rec.Images {
		if old, ok := before[image.Ref]; ok {
			changes = append(changes, attachmentChanges(old, image)...)
		}
	}
	return changes
}

func attachmentChanges(old, image record.Image) []AttachmentChange {
	identity := func(a record.Attachment) string { return cmp.Or(a.Tag, a.Digest) }
	hasMoved := old.Digest != image.Digest
	if hasMoved {
		// All that it has is new, so only a kind that comes or goes is worth a line.
		identity = record.Attachment.Kind
	}
	byIdentity := map[string]AttachmentChange{}
	for _, attachment := range old.Attachments {
		change := Change{Ref: image.Ref.String(), From: attachment.Digest}
		byIdentity[identity(attachment)] = AttachmentChange{change, attachment.Kind()}
	}
	for _, attachment := range image.Attachments {
		change := Change{Ref: image.Ref.String(), From: byIdentity[identity(attachment)].From, To: attachment.Digest}
		byIdentity[identity(attachment)] = AttachmentChange{change, attachment.Kind()}
	}

	var changes []AttachmentChange
	for _, key := range slices.Sorted(maps.Keys(byIdentity)) {
		change := byIdentity[key]
		isInBoth := change.From != "" && change.To != ""
		isAsExpected := isInBoth && (hasMoved || change.From == change.To)
		if !isAsExpected {
			changes = append(changes, change)
		}
	}
	return changes
}

// images returns those of rec that the site has, with the digests and the attachments that they have there.
func (i *Inventory) images(mapping *ref.Mapping, rec *record.Record) map[ref.Ref]record.Image {
	tagsByPath := map[string]map[string]string{}
	for _, repository := range i.Repositories {
		tagsByPath[repository.Path] = repository.Tags
	}
	images := map[ref.Ref]record.Image{}
	items, _ := store.AssignNames(mapping, store.RecordItems(rec)) // a name that cannot be mapped is not in the site
	for _, item := range items {
		if item.Image == nil || len(item.Tags) == 0 {
			continue
		}
		tags := tagsByPath[item.Target.Path]
		if inSite := tags[item.Tags[0]]; inSite != "" {
			images[item.Source] = record.Image{Digest: inSite, Attachments: attachmentsIn(tags, inSite, item.Image)}
		}
	}
	return images
}

// attachmentsIn returns what a repository's tags show to be attached to the site's version of an image.
// They do not show referrers, so it takes the site to have the image's own.
func attachmentsIn(tags map[string]string, inSite string, image *record.Image) []record.Attachment {
	var attachments []record.Attachment
	subjects := map[string]bool{inSite: true}
	for _, own := range image.Attachments {
		if own.Tag == "" {
			attachments = append(attachments, own)
		}
		subjects[own.Subject] = true
	}
	for _, subject := range slices.Sorted(maps.Keys(subjects)) {
		if digest.Digest(subject).Validate() != nil {
			continue
		}
		for _, suffix := range cosignSuffixes {
			if tag := oci.ReferrersTag(digest.Digest(subject)) + suffix; tags[tag] != "" {
				attachments = append(attachments, record.Attachment{Subject: subject, Tag: tag, Digest: tags[tag]})
			}
		}
	}
	return attachments
}
