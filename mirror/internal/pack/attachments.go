package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/record"
)

// These end the tags under which cosign keeps what it attaches.
const (
	signatureSuffix   = ".sig"
	attestationSuffix = ".att"
	sbomSuffix        = ".sbom"
)

// findAttachments adds the signatures and other artifacts that refer to the image's manifests, and those that
// refer to them.
func (r *resolver) findAttachments(ctx context.Context) error {
	if err := r.warnOfLostSignature(ctx); err != nil {
		return err
	}
	subjects := r.subjects
	for depth := 0; len(subjects) > 0; depth++ {
		found, err := lookUpAttachments(ctx, r.image.repository, subjects)
		if err != nil {
			return err
		}
		found = slices.DeleteFunc(found, r.isCarriedReferrer)
		if err := r.carryWithinLimits(ctx, found, depth); err != nil {
			return hint.Wrap(err).WithDefaultFix("--no-signatures leaves out signatures and other attachments")
		}
		subjects = signable(found)
	}
	return nil
}

func (r *resolver) warnOfLostSignature(ctx context.Context) error {
	image := r.image
	if image.Digest == image.SourceDigest {
		return nil
	}
	lost, err := lookUpAttachments(ctx, image.repository, []digest.Digest{digest.Digest(image.SourceDigest)})
	if err != nil {
		return err
	}
	if len(lost) > 0 {
		message := fmt.Sprintf("%s is signed, and the signature does not cover the changed index", image.Ref)
		image.warn(hint.Format(message, "--sparse leaves out platforms and keeps the digest"))
	}
	return nil
}

// isCarriedReferrer reports whether a referrer is in the image already, as a child of its index may be.
func (r *resolver) isCarriedReferrer(attachment record.Attachment) bool {
	return attachment.Tag == "" && r.image.manifests[digest.Digest(attachment.Digest)] != nil
}

// signable returns the attachments that may be signed in their turn, as an SBOM may.
func signable(attachments []record.Attachment) []digest.Digest {
	var subjects []digest.Digest
	for _, attachment := range attachments {
		tag := attachment.Tag
		if !strings.HasSuffix(tag, signatureSuffix) && !strings.HasSuffix(tag, attestationSuffix) {
			subjects = append(subjects, digest.Digest(attachment.Digest))
		}
	}
	return subjects
}

func (r *resolver) carryWithinLimits(ctx context.Context, attachments []record.Attachment, depth int) error {
	if err := oci.CheckShape(depth, r.seen+len(attachments)); err != nil {
		return err
	}
	return r.carry(ctx, attachments)
}

// carry takes attachments into the bundle as they are.
func (r *resolver) carry(ctx context.Context, attachments []record.Attachment) error {
	for _, attachment := range attachments {
		root, err := r.image.repository.Manifest(ctx, attachment.Digest)
		if err != nil {
			return failure.Fetching("attachment", digest.Digest(attachment.Digest), err)
		}
		attachment.MediaType = root.MediaType
		attachment.ArtifactType = root.ArtifactType
		attachment.Size, err = r.keepAll(ctx, root)
		if err != nil {
			return err
		}
		r.image.Attachments = append(r.image.Attachments, attachment)
	}
	return nil
}

// keepAll takes an attachment's manifests and blobs, and returns their size.
func (r *resolver) keepAll(ctx context.Context, root *oci.Manifest) (int64, error) {
	var size int64
	err := oci.Walk(ctx, r.image.repository, root, oci.AllChildren, func(manifest *oci.Manifest) error {
		r.image.manifests[manifest.Digest] = manifest
		r.image.leaves = append(r.image.leaves, leaf{blobs: manifest.Blobs})
		size += manifest.Size()
		for _, blob := range manifest.Blobs {
			size += blob.Size
		}
		r.seen++
		return oci.CheckShape(0, r.seen)
	})
	if unread, ok := errors.AsType[*oci.ChildError](err); ok {
		return 0, failure.Fetching("attachment", unread.Child.Digest, unread.Err)
	}
	return size, err
}

// lookUp is one place where an attachment may be.
type lookUp struct {
	subject digest.Digest
	tag     string // "" stands for the subject's referrers
	found   []v1.Descriptor
}

// lookUpAttachments returns what is attached to the subjects, sorted. It asks for each tag by name: a list of
// tags would take one request, but a pull-through cache lists only those that it has been asked for before.
func lookUpAttachments(
	ctx context.Context, repository oci.Repository, subjects []digest.Digest,
) ([]record.Attachment, error) {
	var lookUps []*lookUp
	for _, subject := range subjects {
		lookUps = append(lookUps, &lookUp{subject: subject})
		for _, suffix := range []string{signatureSuffix, attestationSuffix, sbomSuffix} {
			lookUps = append(lookUps, &lookUp{subject: subject, tag: oci.ReferrersTag(subject) + suffix})
		}
	}
	err := parallel.Each(ctx, parallel.PerImage, lookUps, func(ctx context.Context, l *lookUp) error {
		return l.ask(ctx, repository)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot look for its signatures (--no-signatures skips that): %w", err)
	}

	var attachments []record.Attachment
	for _, l := range lookUps {
		attachments = append(attachments, l.attachments()...)
	}
	slices.SortFunc(attachments, compareAttachments)
	return slices.Compact(attachments), nil
}

func (l *lookUp) ask(ctx context.Context, repository oci.Repository) error {
	if l.tag == "" {
		return l.askForReferrers(ctx, repository)
	}
	tagged, err := repository.Resolve(ctx, l.tag)
	if meansNoSuchTag(err) {
		return nil
	}
	l.found = []v1.Descriptor{tagged}
	return err
}

func (l *lookUp) askForReferrers(ctx context.Context, repository oci.Repository) error {
	lister, ok := repository.(oci.ReferrerLister)
	if !ok {
		return nil
	}
	referrers, err := lister.Referrers(ctx, l.subject)
	l.found = referrers
	return err
}

// meansNoSuchTag takes most refusals for a no, since Artifactory answers 403 for a tag that it lacks.
// But a 401 is a login that has run out, and hides signatures.
func meansNoSuchTag(err error) bool {
	status := registry.StatusOf(err)
	if status == 0 {
		return errors.Is(err, oci.ErrNotFound)
	}
	return registry.Refused(err) && status != http.StatusUnauthorized
}

func (l *lookUp) attachments() []record.Attachment {
	var attachments []record.Attachment
	for _, found := range l.found {
		if found.Digest.Validate() == nil {
			attachment := record.Attachment{Subject: l.subject.String(), Tag: l.tag, Digest: found.Digest.String()}
			attachments = append(attachments, attachment)
		}
	}
	return attachments
}

func compareAttachments(a, b record.Attachment) int {
	return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Tag, b.Tag), cmp.Compare(a.Digest, b.Digest))
}
