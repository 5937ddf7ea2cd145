package manifests

import (
	"path/filepath"
	"slices"

	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Files returns the paths of the files on this host that the result depends on, sorted. A scan of copies of just these
// finds the same. Those that Options name, such as values, are not among them.
func (r *Result) Files() []string {
	found := r.scan.found
	paths := slices.Clone(found.Consulted)
	for _, file := range slices.Concat(found.Read, found.Built) {
		if !file.Fetched && !file.Rendered() && file.DecodedFrom == nil {
			paths = append(paths, file.Path)
		}
	}
	for _, root := range r.scan.env.Roots {
		// These tell where the checkout starts, and which repository it is.
		if checkout, isInOne := fetch.FindCheckout(source.Identity(root.Path)); isInOne && len(found.Links) > 0 {
			git := filepath.Join(checkout.Root, ".git")
			paths = append(paths, filepath.Join(git, "HEAD"), filepath.Join(git, "config"))
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !source.IsFile(path) })
	slices.Sort(paths)
	return slices.Compact(paths)
}
