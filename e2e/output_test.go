//go:build e2e

package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// mirrorName is the site's registry in tests that only rewrite names. Nothing connects to it.
const mirrorName = "reg.site.test:5000/k8s"

func wantContains(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}

// wantImages compares a program's list of images with a sorted one. Two empty lists prove nothing, and so fail.
func wantImages(t *testing.T, what string, want []string, output string) {
	t.Helper()
	diff := cmp.Diff(want, imageList(output))
	if diff != "" || len(want) == 0 {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// imageList returns the names that a program has printed, sorted and once each.
func imageList(output string) []string {
	return sortedSet(strings.Fields(output))
}

func sortedSet(values []string) []string {
	sorted := slices.Sorted(slices.Values(values))
	return slices.Compact(sorted)
}

// underMirror returns the names that images have at mirrorName.
func underMirror(names []string) []string {
	var moved []string
	for _, name := range names {
		moved = append(moved, mirrorName+"/"+name)
	}
	return moved
}

// imageField matches an image's name in the examples: in an image field, or as a variable's value.
var imageField = regexp.MustCompile(`(?m)(?:image|value): "?([^\s"]+:[^\s"]+)"?$`)

// imagesIn reads rendered YAML without airgap's help, and returns full names, one a line.
func imagesIn(rendered string) string {
	var names []string
	for _, name := range captures(imageField, rendered) {
		if !strings.Contains(name, "/") {
			name = "docker.io/library/" + name
		}
		names = append(names, name)
	}
	return strings.Join(names, "\n")
}

// captures returns what a pattern's first group holds in each match.
func captures(pattern *regexp.Regexp, text string) []string {
	var values []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		values = append(values, match[1])
	}
	return values
}

// textBetween returns what follows the first start in a text, up to the next end. Without a start it is empty.
func textBetween(text, start, end string) string {
	_, rest, _ := strings.Cut(text, start)
	value, _, _ := strings.Cut(rest, end)
	return value
}
