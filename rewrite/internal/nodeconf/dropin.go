package nodeconf

import "strings"

// lastDropInName returns a name ending in suffix that no other of a folder's names, which are sorted, comes after.
// A runtime reads its drop-ins in order of name, and the last one wins.
func lastDropInName(names []string, suffix string) string {
	last := ""
	if len(names) > 0 {
		last = names[len(names)-1]
	}
	if strings.HasSuffix(last, suffix) {
		return last // from an earlier run
	}
	for _, prefix := range []string{"99", "zz", "zzzz"} {
		if name := prefix + suffix; name > last {
			return name
		}
	}
	return last + suffix
}
