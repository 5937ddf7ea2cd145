package manifests

import (
	"maps"
	"slices"

	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Files returns the paths of the files on this host that the result depends on, sorted. A scan of copies of just these
// and the GitFiles finds the same. Those that Options name, such as values, are not among them.
func (r *Result) Files() []string {
	found := r.scan.found
	paths := slices.Clone(found.Consulted)
	for _, file := range slices.Concat(found.Read, found.Built) {
		if !file.Fetched && !file.Rendered() && file.DecodedFrom == nil {
			paths = append(paths, file.Path)
		}
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !source.IsFile(path) })
	slices.Sort(paths)
	return slices.Compact(paths)
}

// GitFiles returns, by their absolute paths, the texts that tell a scan of copies where each checkout starts and which
// repository it is. They are not the checkout's own, which may have logins.
func (r *Result) GitFiles() map[string]string {
	texts := map[string]string{}
	for _, root := range r.scan.env.Roots {
		if checkout, isInOne := fetch.FindCheckout(source.Identity(root.Path)); isInOne && len(r.scan.found.Links) > 0 {
			maps.Copy(texts, checkout.Outline())
		}
	}
	return texts
}
