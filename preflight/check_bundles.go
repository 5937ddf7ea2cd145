package preflight

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const damagedBundleFix = "copy or make the bundle again"

// CheckFiles reports what is wrong with bundles' files and shows without hashing: a short file, a wrong volume.
// It is quick, so it can come before a scan.
func CheckFiles(paths []string) error {
	var errs []error
	for _, path := range paths {
		bundle, err := mirror.Open(path)
		if err != nil {
			continue // the output of inspect stands for a bundle too
		}
		errs = append(errs, bundle.Fault(), bundle.Close())
	}
	return errors.Join(errs...)
}

// LacksBase reports whether all the bundles are deltas, so that a check of them says nothing of their base.
func LacksBase(bundles record.Set) bool {
	for _, bundle := range bundles {
		if len(bundle.Omitted) == 0 {
			return false
		}
	}
	return true
}

// findingsOf returns the bundles' images as if a scan had found them.
func findingsOf(bundles record.Set) *manifests.Result {
	result := &manifests.Result{}
	for _, name := range bundles.Refs() {
		image, _ := bundles.Find(name)
		finding := &manifests.Finding{
			Ref:    name,
			Source: name,
			Roles:  image.Roles,
			Origin: record.Origin{File: "--bundle"},
		}
		// Bundling only some platforms changes the digest that a pin must have in the site.
		if name.Digest != "" {
			finding.Ref.Digest = image.Digest
		}
		if len(image.Origins) > 0 {
			finding.Origin = image.Origins[0]
		}
		result.Findings = append(result.Findings, finding)
	}
	return result
}

func (c *checker) lookInBundles(p *pull) {
	if image, bundled := c.Bundles.Find(p.source); bundled {
		p.platforms = image.Platforms
		return
	}
	fix := p.missingFix()
	// A rewritten name has its source's host in its path.
	if c.Mapping == nil && strings.Contains(p.source.Path, ".") {
		fix += "; if the inputs have been rewritten, add --registry R --offline"
	}
	p.fail(ImageMissing, c.whyNotBundled(p.source), fix)
}

func (c *checker) whyNotBundled(source ref.Ref) string {
	if absent, recorded := c.Bundles.Absent(source); recorded {
		return "the bundle lacks this image, which could not be fetched: " + absent.Reason
	}
	if tag, pinned := withoutPin(source); pinned {
		if other, bundled := c.Bundles.Find(tag); bundled {
			return "the pin does not match: the bundle has this tag as " + other.Digest
		}
	}
	return "the bundle lacks this image"
}

func (c *checker) noteAbsentFiles() {
	for _, file := range c.Bundles.AbsentFiles() {
		c.report.notef("the bundle lacks the file %s, so load and extract will exit 1: %s: %s",
			file.Name, file.Source, file.Reason)
	}
}

// verifyBundles hashes every blob of the open bundles, and adds a problem if any is absent or damaged.
func (c *checker) verifyBundles(ctx context.Context) error {
	if len(c.Verify) == 0 {
		return nil
	}
	verified, err := mirror.Verify(ctx, c.Verify, c.Progress)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if verified == nil {
		return err
	}
	if damaged := damagedItems(verified); len(damaged) > 0 {
		c.report.Problems = append(c.report.Problems, damaged...)
		return nil
	}
	// An image that was left out fails a verification too, and has been reported if the inputs need it.
	if err != nil && !slices.ContainsFunc(verified.Absent, isCertain) {
		first := hint.Split(err)[0]
		c.report.add(Problem{Code: ImageMissing, Message: first.Error(), Fix: damagedBundleFix})
	}
	return nil
}

func isCertain(absent record.Absent) bool { return !absent.Likely }

// damagedItems returns a problem for each image and file that is not whole.
func damagedItems(verified *mirror.VerifyReport) []Problem {
	var problems []Problem
	add := func(verdict mirror.Verdict, image ref.Ref) {
		if verdict.Problem != "" {
			problem := Problem{Code: ImageMissing, Image: image, Message: verdict.Problem, Fix: damagedBundleFix}
			problems = append(problems, problem)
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
