package preflight

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// sourceIndex holds the bundles' repositories by the paths that a layout gives them under a site's registry.
// It takes a name in the site back to its source when nobody has said what the registry is.
type sourceIndex map[string][]ref.Ref

// siteName is one way to read a name: as a source's, under a registry.
type siteName struct {
	registry string
	source   ref.Ref // with the name's own tag and digest
	// namesHost is false if the layout has dropped the source's host, so that the reading is less sure.
	namesHost bool
}

func newSourceIndex(bundles record.Set, layouts ...ref.Layout) sourceIndex {
	const anyRegistry = "registry.invalid"
	index := sourceIndex{}
	for _, layout := range layouts {
		mapping, err := ref.NewMapping(anyRegistry, layout)
		if err != nil {
			continue
		}
		for _, image := range bundles.Refs() {
			target, _ := mapping.Prefix(image.Repository())
			index.add(strings.TrimPrefix(target, anyRegistry+"/"), ref.Ref{Host: image.Host, Path: image.Path})
		}
	}
	return index
}

func (x sourceIndex) add(path string, repository ref.Ref) {
	if !slices.Contains(x[path], repository) {
		x[path] = append(x[path], repository)
	}
}

// readings returns the ways to read a name, the one with the shortest registry first.
func (x sourceIndex) readings(name ref.Ref) []siteName {
	if runtimes.OnInternet(name.Host) {
		return nil
	}
	var found []siteName
	registry, path := name.Host, name.Path
	for {
		for _, source := range x[path] {
			source.Tag = name.Tag
			source.Digest = name.Digest
			found = append(found, siteName{registry: registry, source: source, namesHost: path != source.Path})
		}
		first, rest, hasMore := strings.Cut(path, "/")
		if !hasMore {
			return found
		}
		registry, path = registry+"/"+first, rest
	}
}
