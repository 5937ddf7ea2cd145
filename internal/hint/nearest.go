package hint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxNearest is as many names as one line of a hint holds.
const maxNearest = 4

// Nearest lists the known names that are most like a mistyped one, those that contain it first.
func Nearest(name string, known []string) string {
	name = strings.ToLower(name)
	distance := func(other string) int {
		other = strings.ToLower(other)
		if strings.Contains(other, name) {
			return 0
		}
		return levenshtein.ComputeDistance(name, other)
	}
	sorted := slices.SortedFunc(slices.Values(known), func(a, b string) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(a, b))
	})
	sorted = slices.Compact(sorted)
	return strings.Join(sorted[:min(len(sorted), maxNearest)], ", ")
}
