package push

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
)

// surveyor finds what the registry has, in one request for each tag and for each manifest under a right one.
type surveyor struct {
	*pusher

	notes  sync.Mutex
	losses []error // the tags that would lose a platform
	denial error   // of the right to look
}

// survey marks the jobs whose manifests the registry lacks. It fails if a tag would lose a platform.
func (p *pusher) survey(ctx context.Context) error {
	s := &surveyor{pusher: p}
	err := p.eachJob(ctx, s.surveyJob)
	if s.denial != nil && p.opts.DryRun {
		p.warnf("cannot see what the registry has, so this takes it to have nothing: %s", hint.Text(s.denial))
	}
	if err != nil {
		return err
	}
	slices.SortFunc(s.losses, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	return errors.Join(s.losses...)
}

func (s *surveyor) surveyJob(ctx context.Context, j *job) error {
	if j.IsReferrer() {
		return s.surveyReferrer(ctx, j)
	}
	if err := s.surveyTags(ctx, j); err != nil {
		return err
	}
	confirm, err := s.mustConfirmBlobs(j)
	if err != nil {
		return err
	}
	j.confirmBlobs = confirm
	if j.needsManifests {
		return nil
	}
	return j.confirmManifests(ctx, j.Children())
}

func (s *surveyor) surveyReferrer(ctx context.Context, j *job) error {
	referrers, err := j.site.Referrers(ctx, digest.Digest(j.Attachment.Subject))
	if err != nil {
		return err
	}
	j.confirmBlobs = s.opts.Deep
	j.needsManifests = !oci.Lists(referrers, j.Digest)
	if j.needsManifests {
		return nil
	}
	return j.confirmManifests(ctx, j.Manifests)
}

func (s *surveyor) surveyTags(ctx context.Context, j *job) error {
	if len(j.Tags) == 0 {
		isThere, err := s.isRight(ctx, j, j.Digest.String())
		if err != nil {
			return err
		}
		j.needsManifests = !isThere
		return nil
	}

	for _, tag := range j.Tags {
		if err := s.surveyTag(ctx, j, tag); err != nil {
			return err
		}
	}
	if len(j.leftTags) > 0 {
		return s.keepByDigestTag(ctx, j)
	}
	return nil
}

func (s *surveyor) surveyTag(ctx context.Context, j *job, tag string) error {
	right, err := s.isRight(ctx, j, tag)
	if err == nil && !right {
		j.needsManifests = true
		j.staleTags = append(j.staleTags, tag)
	}
	return err
}

// isRight reports whether what the registry has under a tag or digest may stay as it is.
func (s *surveyor) isRight(ctx context.Context, j *job, tagOrDigest string) (bool, error) {
	old, err := j.lookUp(ctx, tagOrDigest)
	if errors.Is(err, registry.ErrBlocked) {
		return s.isRightThoughBlocked(ctx, j, tagOrDigest, err)
	}
	if registry.Refused(err) {
		s.noteRefusal(err)
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if old.Digest == j.Digest {
		return true, nil
	}
	return s.checkTagMove(ctx, j, tagOrDigest, old.Digest)
}

// lookUp takes more care over a tag that must not be written over.
func (j *job) lookUp(ctx context.Context, tagOrDigest string) (v1.Descriptor, error) {
	if j.leavesTag(tagOrDigest) || j.isSharedTag() {
		return resolveSurely(ctx, j.site, tagOrDigest)
	}
	return j.site.Resolve(ctx, tagOrDigest)
}

func (s *surveyor) noteRefusal(err error) {
	s.notes.Lock()
	defer s.notes.Unlock()
	if errors.Is(err, oci.ErrUnauthorized) {
		s.denial = err
	}
}

func (s *surveyor) noteLoss(err error) {
	s.notes.Lock()
	defer s.notes.Unlock()
	s.losses = append(s.losses, err)
}

// mustConfirmBlobs reports whether the registry could lack some of a job's blobs even with its tags right.
func (s *surveyor) mustConfirmBlobs(j *job) (bool, error) {
	// A delta may be there to repair the registry.
	alwaysConfirm := s.opts.Deep || j.Bundle.Record.IsDelta() || j.isSparseByChoice()
	if alwaysConfirm {
		return true, nil
	}
	if j.needsManifests || len(j.Children()) == 0 {
		return false, nil
	}
	// The same index may have come before, with other platforms.
	return s.hasSparseMark()
}
