package nodeconf

import (
	"fmt"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// addAliases makes each short name in the inputs mean the image that was bundled for it.
func (r *crioRules) addAliases() {
	for _, bundle := range r.Bundles {
		for _, image := range bundle.Images {
			for _, spelling := range image.Spellings {
				r.addAlias(spelling, image.Ref)
			}
		}
	}
}

func (r *crioRules) addAlias(spelling string, image ref.Ref) {
	short, isShort := runtimes.ShortName(spelling)
	// A spelling may be one part of a name that the inputs split over several fields.
	if !isShort || !isWholeHubName(short, image) {
		return
	}
	repository := image.Repository()
	old := r.operator.Aliases[short]
	isNew := r.ours.Aliases[short] == ""
	contradictsOperator := old != "" && old != repository
	if isNew && contradictsOperator {
		r.warn(hint.Format(
			fmt.Sprintf("on this node %s meant %s, and now means the bundle's %s", short, old, repository),
			"if the old meaning was right, write it in full in the inputs and bundle again"))
	}
	r.ours.Aliases[short] = repository
}

// isWholeHubName reports whether Docker would take a short name to mean the image's repository.
func isWholeHubName(short string, image ref.Ref) bool {
	if image.Host != runtimes.DockerHub {
		return false
	}
	return image.Path == short || image.Path == "library/"+short
}

// searchList returns the list that does the work of the aliases, on a CRI-O that reads none.
// The aliases all lead to Docker Hub.
func (r *crioRules) searchList() []string {
	// If the version is not known, an earlier run may have known it.
	earlierRunNeededOne := r.node.Release == nil && r.ours.Search != nil
	needed := r.node.LacksAliases() || earlierRunNeededOne
	if !needed || len(r.ours.Aliases) == 0 {
		return nil
	}
	var local, public []string
	for _, host := range r.operator.Search {
		if !runtimes.OnInternet(host) {
			local = append(local, host)
		} else if host != runtimes.DockerHub {
			public = append(public, host)
		}
	}
	// The site's own registries keep their place in front, so that no name that they answer changes its meaning.
	return slices.Concat(local, []string{runtimes.DockerHub}, public)
}
