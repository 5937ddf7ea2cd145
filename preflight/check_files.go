package preflight

// This file checks the bundles themselves, where no registry is asked.

import (
	"context"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const damagedBundleFix = "copy or make the bundle again"

// LacksBase reports whether all the bundles are deltas, so that a check of them says nothing of their base.
func LacksBase(bundles record.Set) bool {
	for _, bundle := range bundles {
		if len(bundle.Omitted) == 0 {
			return false
		}
	}
	return true
}

// verifyBundles hashes every blob of the open bundles, and follows each delta back to a whole bundle.
func (c *checker) verifyBundles(ctx context.Context) error {
	if len(c.Verify) >= len(c.Bundles) {
		return c.verifyTogether(ctx, c.Verify)
	}
	// What a delta leaves out may be in a bundle of which only the record is at hand.
	for _, bundle := range c.Verify {
		if err := c.verifyTogether(ctx, []*mirror.Bundle{bundle}); err != nil {
			return err
		}
	}
	if c.Client == nil && !LacksBase(c.Bundles) {
		c.followRecords()
	}
	return nil
}

// verifyTogether adds a problem for whatever is absent or damaged in a set of bundles.
func (c *checker) verifyTogether(ctx context.Context, bundles []*mirror.Bundle) error {
	if len(bundles) == 0 {
		return nil
	}
	verified, err := mirror.Verify(ctx, bundles, c.Progress)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if verified == nil {
		return err
	}
	if verified.Damage == nil {
		return nil
	}
	first := hint.Split(verified.Damage)[0]
	fix := damagedBundleFix
	if hasDelta(c.Bundles) {
		fix = "give every bundle back to the base of each delta; if these are all, " + fix
	}
	problems := damagedItems(verified, fix)
	if len(problems) == 0 {
		problems = []Problem{{Code: ImageMissing, Message: first.Error(), Fix: fix}}
	}
	c.report.Problems = append(c.report.Problems, problems...)
	return nil
}

func hasDelta(bundles record.Set) bool {
	return slices.ContainsFunc(bundles, (*record.Record).IsDelta)
}

// damagedItems returns a problem for each image and file that is not whole.
func damagedItems(verified *mirror.VerifyReport, fix string) []Problem {
	var problems []Problem
	add := func(verdict mirror.Verdict, image ref.Ref) {
		if verdict.Problem != "" {
			problems = append(problems, Problem{Code: ImageMissing, Image: image, Message: verdict.Problem, Fix: fix})
		}
	}
	for _, verdict := range verified.Images {
		image, _ := ref.Parse(verdict.Ref)
		add(verdict, image)
	}
	for _, verdict := range verified.Files {
		add(verdict, ref.Ref{})
	}
	return problems
}

// followRecords finds a delta whose base is not among the bundles, by their records alone. Those list no blobs.
func (c *checker) followRecords() {
	for i, rec := range c.Bundles {
		if len(rec.Omitted) > 0 && !hasBaseAmong(rec, c.Bundles[:i]) {
			c.report.add(Problem{
				Code:    ImageMissing,
				Message: "a delta leaves out blobs of a base that is not among these bundles",
				Fix:     "give every bundle back to the base of each delta, or check the site with --registry",
			})
		}
	}
}

// hasBaseAmong also goes by the repositories of the omitted blobs, which is all that some deltas say of their base.
func hasBaseAmong(delta *record.Record, earlier record.Set) bool {
	ids := map[string]bool{}
	for _, rec := range earlier {
		ids[rec.ID()] = true
	}
	repositories := map[string]bool{}
	for _, image := range earlier.Refs() {
		repositories[image.Repository()] = true
	}
	isUnknownBundle := func(followed string) bool { return isDigest(followed) && !ids[followed] }
	isFromElsewhere := func(blob record.Omitted) bool { return blob.Source != "" && !repositories[blob.Source] }
	return !slices.ContainsFunc(delta.Follows, isUnknownBundle) && !slices.ContainsFunc(delta.Omitted, isFromElsewhere)
}

// isDigest tells a bundle's ID from the versions of images that a delta may follow too.
func isDigest(text string) bool { return digest.Digest(text).Validate() == nil }
