package pack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/record"
)

// lookUp is one place where an attachment may be.
type lookUp struct {
	subject digest.Digest
	tag     string // "" stands for the subject's referrers
	found   []v1.Descriptor
	doubt   error // why there may be more
	denial  error // a 403 for the tag, or for the one that lists the referrers
}

// referrerSearcher is a repository that tells a failure of its referrers API from the lack of one.
type referrerSearcher interface {
	SearchReferrers(ctx context.Context, subject digest.Digest) ([]v1.Descriptor, error)
}

// lookUpAttachments returns what is attached to the subjects, sorted. It asks for each tag by name: a list of
// tags would take one request, but a pull-through cache lists only those that it has been asked for before.
func (r *resolver) lookUpAttachments(ctx context.Context, subjects []digest.Digest) ([]record.Attachment, error) {
	var lookUps []*lookUp
	for _, subject := range subjects {
		lookUps = append(lookUps, &lookUp{subject: subject})
		for _, suffix := range []string{signatureSuffix, attestationSuffix, sbomSuffix} {
			lookUps = append(lookUps, &lookUp{subject: subject, tag: oci.ReferrersTag(subject) + suffix})
		}
	}
	err := parallel.Each(ctx, parallel.PerImage, lookUps, func(ctx context.Context, l *lookUp) error {
		return l.ask(ctx, r.image.repository)
	})
	if err == nil {
		err = r.explainDenials(ctx, lookUps)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot look for its signatures (--no-signatures skips that): %w", err)
	}

	var attachments []record.Attachment
	for _, l := range lookUps {
		attachments = append(attachments, l.attachments()...)
		r.image.doubt = cmp.Or(r.image.doubt, l.doubt)
	}
	slices.SortFunc(attachments, compareAttachments)
	return r.withoutListedTags(ctx, slices.Compact(attachments)), nil
}

// withoutListedTags drops the referrers that are cosign's tags over again. Harbor lists those, though they have
// no subject.
func (r *resolver) withoutListedTags(ctx context.Context, attachments []record.Attachment) []record.Attachment {
	tagged := map[string]bool{}
	for _, attachment := range attachments {
		tagged[attachment.Digest] = tagged[attachment.Digest] || attachment.Tag != ""
	}
	return slices.DeleteFunc(attachments, func(attachment record.Attachment) bool {
		if attachment.Tag != "" || !tagged[attachment.Digest] {
			return false
		}
		manifest, err := r.image.repository.Manifest(ctx, attachment.Digest)
		return err == nil && manifest.Subject == "" // a failure comes again when it is carried
	})
}

func (l *lookUp) ask(ctx context.Context, repository oci.Repository) error {
	if l.tag == "" {
		return l.askForReferrers(ctx, repository)
	}
	tagged, err := repository.Resolve(ctx, l.tag)
	if errors.Is(err, oci.ErrNotFound) {
		return nil
	}
	if registry.StatusOf(err) == http.StatusForbidden {
		l.denial = err
		return nil
	}
	l.found = []v1.Descriptor{tagged}
	return err
}

func (l *lookUp) askForReferrers(ctx context.Context, repository oci.Repository) error {
	searcher, ok := repository.(referrerSearcher)
	if !ok {
		return nil
	}
	referrers, err := searcher.SearchReferrers(ctx, l.subject)
	l.found = referrers
	if denied, ok := errors.AsType[*registry.DeniedTagError](err); ok {
		l.denial = denied.Denial
		err = denied.APIFailure
	}
	// Some registries answer 401 for a route that they lack. A login that has run out fails the tags as well.
	if registry.StatusOf(err) == http.StatusUnauthorized || registry.DeniedElsewhere(err) {
		l.doubt = err
		return nil
	}
	return err
}

// explainDenials tells a tag that is withheld from one that is not there, since Artifactory answers 403 for both.
func (r *resolver) explainDenials(ctx context.Context, lookUps []*lookUp) error {
	lister, canList := r.image.repository.(oci.TagLister)
	isDenied := func(l *lookUp) bool { return l.denial != nil }
	if !canList || !slices.ContainsFunc(lookUps, isDenied) {
		return nil
	}
	tags, listErr := lister.Tags(ctx)
	for _, l := range lookUps {
		if !isDenied(l) {
			continue
		}
		if slices.Contains(tags, cmp.Or(l.tag, oci.ReferrersTag(l.subject))) {
			return l.denial
		}
		if listErr != nil || registry.DeniedElsewhere(l.denial) {
			l.doubt = l.denial
		}
	}
	return nil
}

// checkLookUps warns of the images that may have more attachments than were found. With Strict, it fails.
func (p *packer) checkLookUps() error {
	var doubts []string
	for _, image := range p.resolutions() {
		if image.doubt != nil {
			doubts = append(doubts, fmt.Sprintf("%s: %v", image.Ref, image.doubt))
		}
	}
	if len(doubts) == 0 {
		return nil
	}
	err := hint.Errorf("cannot list the referrers of these images, so signatures or SBOMs may be missing:").
		WithDetails(failure.FirstFew(doubts)...).
		WithFix("give a login that may list them, and allow the hosts that the registry redirects to; " +
			"--no-signatures skips the look-up")
	if p.opts.Strict {
		return err
	}
	p.warn(hint.Text(err))
	return nil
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
