package push

import (
	"context"
	"errors"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
	"github.com/airgap-tools/airgap/mirror/internal/remote"
	"github.com/airgap-tools/airgap/mirror/record"
)

// checkTagMove reports whether a tag that stands for another manifest than the job's may stay all the same.
// If not, it notes the move, and any platform that the tag would lose.
func (s *surveyor) checkTagMove(ctx context.Context, j *job, tag string, oldDigest digest.Digest) (bool, error) {
	if j.trimsTo(oldDigest) && !j.isPinned() {
		j.Stored = oldDigest
		return true, nil
	}
	if j.leavesTag(tag) {
		j.leftTags = append(j.leftTags, tag)
		return true, nil
	}
	old, err := j.site.Manifest(ctx, oldDigest.String())
	if errors.Is(err, registry.ErrBlocked) {
		return s.checkBlindMove(j, tag, oldDigest, err), nil
	}
	if remote.UnlessGone(err) != nil {
		return false, err
	}
	if old != nil && j.isAttachmentWithin(old) {
		return true, nil
	}

	if leaves, err := s.leavesShortName(ctx, j, old); leaves || err != nil {
		return leaves, err
	}
	s.checkChartOverImage(j, tag, old)

	j.mayHaveSitesOwn = old != nil && j.isSharedTag()
	j.Moves = append(j.Moves, Move{Tag: j.Tagged(tag), From: oldDigest, To: j.Digest})
	return false, s.checkPlatformsStay(ctx, j, tag, old)
}

func (s *surveyor) checkPlatformsStay(ctx context.Context, j *job, tag string, old *oci.Manifest) error {
	couldLosePlatforms := old != nil && j.Image != nil
	if !couldLosePlatforms || s.opts.Force {
		return nil
	}
	lost, err := j.lostPlatforms(ctx, old)
	if err != nil {
		return err
	}
	if len(lost) > 0 {
		const format = "%s would lose %s: the tag has that now, and %s does not"
		s.noteLoss(hint.Errorf(format, j.Tagged(tag), record.JoinPlatforms(lost), j.Bundle.Name).
			WithFix("bundle that platform too, or add --force if no node needs it"))
	}
	return nil
}

// lostPlatforms returns the platforms that can be pulled from the old manifest and not from the job's.
func (j *job) lostPlatforms(ctx context.Context, old *oci.Manifest) ([]record.Platform, error) {
	if old.Runnable() {
		config, err := remote.ReadConfig(ctx, j.site, *old.Config)
		if err != nil {
			return nil, remote.UnlessGone(err)
		}
		if platform := oci.ConfigPlatform(config); j.lacksPlatform(platform) {
			return []record.Platform{platform}, nil
		}
		return nil, nil
	}

	var lost []record.Platform
	for _, child := range old.Children {
		platform := oci.PlatformOf(child)
		if !j.lacksPlatform(platform) {
			continue
		}
		pullable, err := isPullable(ctx, j.site, child)
		if err != nil {
			return nil, err
		}
		if pullable {
			lost = oci.AddPlatform(lost, platform)
		}
	}
	return lost, nil
}

func (j *job) lacksPlatform(platform record.Platform) bool {
	return platform != record.Platform{} && !slices.ContainsFunc(j.Image.Platforms, platform.Matches)
}

// isPullable reports whether the site has a child of an index. One of a sparse index was never there to lose.
func isPullable(ctx context.Context, site remote.Repository, child v1.Descriptor) (bool, error) {
	manifest, err := site.Manifest(ctx, child.Digest.String())
	if errors.Is(err, registry.ErrBlocked) {
		return true, nil
	}
	if err != nil {
		return false, remote.UnlessGone(err)
	}
	if manifest.Foreign() {
		return false, nil
	}
	if manifest.Config == nil {
		return true, nil
	}
	return site.HasBlob(ctx, *manifest.Config)
}
