package preflight

import (
	"fmt"
	"strings"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// findingsOf returns the bundles' images as if a scan had found them, and those that they were certain to need.
func findingsOf(bundles record.Set) *manifests.Result {
	result := &manifests.Result{}
	for _, name := range bundles.Refs() {
		image, _ := bundles.Find(name)
		finding := findingOf(image.Need)
		// Bundling only some platforms changes the digest that a pin must have in the site.
		if name.Digest != "" {
			finding.Ref.Digest = image.Digest
		}
		result.Findings = append(result.Findings, finding)
	}
	for _, rec := range bundles {
		for _, absent := range rec.Absent {
			if _, stillAbsent := bundles.Absent(absent.Ref); stillAbsent && !absent.Likely {
				result.Findings = append(result.Findings, findingOf(absent.Need))
			}
		}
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

// reportAbsentFiles makes only a note of a file if a registry is checked, since none holds files.
func (c *checker) reportAbsentFiles() {
	for _, file := range c.Bundles.AbsentFiles() {
		message := fmt.Sprintf("the bundle lacks the file %s, so load and extract will exit 1: %s: %s",
			file.Name, file.Source, file.Reason)
		if c.Client != nil {
			c.report.notef("%s", message)
			continue
		}
		c.report.add(Problem{Code: ImageMissing, Message: message, Fix: "bundle again once it can be downloaded"})
	}
}
