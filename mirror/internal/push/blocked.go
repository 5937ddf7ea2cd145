package push

// Harbor answers 412 for a manifest that it has, and that nobody may pull until it is signed or scanned. Such a tag
// is not free.

import (
	"context"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
)

// isRightThoughBlocked is isRight for a tag or digest that the registry's policy blocks.
func (s *surveyor) isRightThoughBlocked(ctx context.Context, j *job, tagOrDigest string, blocked error) (bool, error) {
	old := j.site.BlockedDigest(ctx, tagOrDigest)
	isNamedAfterIt := old == "" && tagOrDigest == j.DigestTag()
	switch {
	case old == j.Digest || isNamedAfterIt:
		return true, nil
	case old != "":
		return s.checkTagMove(ctx, j, tagOrDigest, old)
	case j.leavesTag(tagOrDigest):
		j.leftTags = append(j.leftTags, tagOrDigest)
		return true, nil
	}
	return s.checkBlindMove(j, tagOrDigest, old, blocked), ctx.Err()
}

// checkBlindMove is checkTagMove for a tag whose manifest cannot be read. old may be "". Without Force, it fails a job
// that could take platforms or signatures from the tag.
func (s *surveyor) checkBlindMove(j *job, tag string, old digest.Digest, blocked error) (stays bool) {
	if j.ShortNameOf != nil {
		j.Stored = old
		return true
	}
	couldLose := j.Image != nil || j.isSharedTag()
	if couldLose && !s.opts.Force {
		const format = "%s is taken, and the registry does not show what it would lose to %s: %w"
		j.Err = hint.Errorf(format, j.Tagged(tag), j.Name, blocked).
			WithFix("sign or scan what is there, so that the registry's policy lets it be read; or add --force")
		return true
	}
	if old != "" {
		j.Moves = append(j.Moves, Move{Tag: j.Tagged(tag), From: old, To: j.Digest})
	}
	return false
}
