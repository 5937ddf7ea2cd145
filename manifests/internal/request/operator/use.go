package operator

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/operators"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// use is one image that one install starts.
type use struct {
	*operators.Image
	in *install
	// resource is what calls for the image, or nil.
	resource *source.Object
	// optional is set where nothing calls for it yet. Then the resource counts only for what all its images share.
	optional bool
}

func (in *install) usesFor(resource *source.Object) []use {
	var uses []use
	for _, image := range in.operator.Images {
		if image.IsStartedBy(resource.Node) {
			uses = append(uses, use{Image: image, in: in, resource: resource})
		}
	}
	return slices.DeleteFunc(uses, use.isNotInRelease)
}

func (in *install) usesOfItsOwn() []use {
	var uses []use
	for _, image := range in.operator.Images {
		if image.Always {
			uses = append(uses, use{Image: image, in: in})
		}
	}
	return slices.DeleteFunc(uses, use.isNotInRelease)
}

// optionalUses returns every other image, once for each resource of its kinds or else once for none.
func (in *install) optionalUses(resources []*source.Object) []use {
	var uses []use
	for _, image := range in.operator.Images {
		starts := func(resource *source.Object) bool { return image.IsStartedBy(resource.Node) }
		if image.Always || in.operator.Single && slices.ContainsFunc(resources, starts) {
			continue
		}
		before := len(uses)
		for _, resource := range resources {
			if slices.Contains(image.Kinds, resource.Kind) {
				uses = append(uses, use{Image: image, in: in, resource: resource, optional: true})
			}
		}
		if len(uses) == before {
			uses = append(uses, use{Image: image, in: in, optional: true})
		}
	}
	return slices.DeleteFunc(uses, use.isNotInRelease)
}

// isNotInRelease goes by the newest release where the install's is not in the table.
func (u use) isNotInRelease() bool {
	if !u.IsIn(u.in.release) {
		return true
	}
	if !u.IsPinned() {
		return false
	}
	if facts, isKnown := u.facts(); isKnown {
		return u.imageAmong(facts) == ""
	}
	isRetired := u.Releases == "" && u.imageAmong(u.in.table.Facts(u.in.table.Newest())) == ""
	return isRetired || len(u.in.table.History(u.Name)) == 0
}

// facts returns what the table has for the release, and for the version of the product that the resource chooses.
func (u use) facts() (facts []operators.Fact, isKnown bool) {
	if !u.in.table.Has(u.in.release) {
		return nil, false
	}
	facts = u.in.table.Facts(u.in.release)
	if u.in.operator.Product.Range == "" {
		return facts, true
	}
	product := operators.NewestProduct(facts, u.productRange())
	isOfAnother := func(fact operators.Fact) bool { return fact.Product != product }
	return slices.DeleteFunc(facts, isOfAnother), product != ""
}

func (u use) productRange() string {
	const anyVersion = "*"
	if allowed := u.in.slot(u.in.operator.Product.Range, u.resource); allowed != nil {
		return cmp.Or(allowed.value, anyVersion)
	}
	return anyVersion
}

func (u use) imageAmong(facts []operators.Fact) string {
	for _, fact := range facts {
		if fact.Name == u.Name {
			return fact.Image
		}
	}
	return ""
}

// defaultName returns as much of the default as is known: all of it, its repository, or "".
func (u use) defaultName() string {
	if u.IsPinned() {
		return u.pinnedName()
	}
	name := u.Default
	if u.in.release == "" && strings.Contains(name, "{version}") {
		name = source.Repository(name)
	}
	if u.in.workload == nil && strings.Contains(name, "{beside}") {
		return ""
	}
	beside := path.Dir(u.in.image.Repository())
	return strings.NewReplacer("{version}", u.in.release, "{beside}", beside).Replace(name)
}

func (u use) pinnedName() string {
	if facts, isKnown := u.facts(); isKnown {
		return u.imageAmong(facts)
	}
	if repositories := u.in.table.Repositories(u.Name); len(repositories) == 1 {
		return repositories[0]
	}
	return ""
}

// lastPart returns the end of the default's repository, by which messages and gaps know the image.
func (u use) lastPart() string {
	name := u.Default
	if history := u.in.table.History(u.Name); u.IsPinned() {
		name = history[len(history)-1]
	}
	return path.Base(source.Repository(name))
}

// needsTag reports whether the image has no tag but one that a resource gives it.
func (u use) needsTag() bool {
	return !u.IsPinned() && !source.HasVersion(u.Default) && !u.name().isComplete()
}
