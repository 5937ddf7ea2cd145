package push

import (
	"context"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
)

// leavesTag reports whether a tag that the site has for another image stays with that one. Whoever pulls by digest
// does not need the tag, and whoever pulls by the tag has not asked for this image.
func (j *job) leavesTag(tag string) bool {
	isNamedByDigest := j.Attachment == nil && j.Source.Digest != ""
	return isNamedByDigest && tag != j.DigestTag()
}

// keepByDigestTag drops the tags that a pinned image leaves. If it then has none, it gets its digest's own, so that
// no clean-up collects it.
func (s *surveyor) keepByDigestTag(ctx context.Context, j *job) error {
	for _, tag := range j.leftTags {
		if j.Image != nil && slices.Contains(j.Image.Tags, tag) {
			warning := hint.Errorf("%s stays with the image that has it, so it is not %s", j.Tagged(tag), j.Name).
				WithFix("pull that one by its digest, or delete the tag and load again")
			s.warnf("%s", hint.Text(warning))
		}
	}

	j.Tags = slices.DeleteFunc(j.Tags, func(tag string) bool { return slices.Contains(j.leftTags, tag) })
	if len(j.Tags) > 0 {
		return nil
	}
	j.Tags = []string{j.DigestTag()}
	return s.surveyTag(ctx, j, j.DigestTag())
}
