package push

import (
	"context"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
)

// leavesTag reports whether a tag that the site has for another image stays with that one. Whoever pulls by digest
// does not need the tag, and whoever pulls by the tag has not asked for this image.
func (j *job) leavesTag(tag string) bool {
	isNamedByDigest := j.Image != nil && j.Source.Digest != ""
	return isNamedByDigest && tag != j.DigestTag()
}

// keepByDigestTag gives a pinned image its digest's own tag in place of those that it leaves, so that no clean-up
// collects it.
func (s *surveyor) keepByDigestTag(ctx context.Context, j *job) error {
	for _, tag := range j.leftTags {
		if slices.Contains(j.Image.Tags, tag) {
			warning := hint.Errorf("%s stays with the image that has it, and not %s", j.Tagged(tag), j.Name).
				WithFix("pull that one by its digest, or delete the tag and load again")
			s.warnf("%s", hint.Text(warning))
		}
	}

	own := j.DigestTag()
	isDropped := func(tag string) bool { return tag == own || slices.Contains(j.leftTags, tag) }
	j.Tags = slices.Insert(slices.DeleteFunc(j.Tags, isDropped), 0, own)
	if slices.Contains(j.staleTags, own) {
		return nil
	}
	return s.surveyTag(ctx, j, own)
}
