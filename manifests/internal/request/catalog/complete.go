package catalog

// This file adds what the chosen bundles call for: their dependencies, and the upgrades that lead to them.

import (
	"context"
	"slices"

	"github.com/airgap-tools/airgap/manifests/internal/olm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// complete goes round until nothing is added, since each bundle that is may call for more.
func (s *selection) complete(ctx context.Context) {
	for added := true; added; {
		added = false
		for _, t := range s.targets {
			if t.choice == nil {
				continue
			}
			t.stranded = t.choice.KeepUpgrades(s.earlierOffers(t.name))
			t.choice.Join()
			if t.choice.Waiting() && !t.skipsDependencies() {
				added = true
				s.followDependencies(ctx, t)
			}
		}
	}
}

func (s *selection) followDependencies(ctx context.Context, t *target) {
	var others []*olm.Choice
	for _, other := range s.targets {
		if other != t && t.mayBeBeside(other) && s.open(ctx, other) == nil {
			others = append(others, other.choice)
		}
	}
	for _, dependency := range t.choice.FollowDependencies(others) {
		s.reportDependency(t, dependency)
	}
}

// mayBeBeside reports whether one cluster may have both. It has one copy of a catalog, and one version of OpenShift.
func (t *target) mayBeBeside(other *target) bool {
	ours, theirs := t.forOpenShift(), other.forOpenShift()
	if ours != nil && theirs != nil && !slices.Equal(ours, theirs) {
		return false
	}
	return t.address.Name().Repository() != other.address.Name().Repository()
}

func (s *selection) reportDependency(t *target, d olm.Dependency) {
	at := t.originOf(d.Of.Package.Name)
	switch {
	case d.Unknown:
		s.out.Gapf(record.GapOperatorImages, at, "%s requires %s, which airgap cannot evaluate", d.Of.Name, d.Requires).
			WithFix("choose an operator that meets it as well, and accept this gap")
	case d.MetBy == nil:
		s.out.Gapf(record.GapOperatorImages, at, "%s requires %s, which no catalog among the inputs provides",
			d.Of.Name, d.Requires).
			WithFix("add a catalog that does; if the cluster has it already, accept this gap")
	default:
		s.out.Notef(source.Explanation, "%s: %s is added, since %s requires %s",
			at, d.MetBy.Name, d.Of.Name, d.Requires)
		t.noteOrigin(d.MetBy.Package.Name, at)
	}
}

// earlierOffers are those of the same repository. A site moves to another tag of it with each version of OpenShift.
func (s *selection) earlierOffers(name ref.Ref) []record.Offer {
	var offers []record.Offer
	for _, image := range s.env.Bundles.Catalogs() {
		if image.Ref.Repository() == name.Repository() {
			offers = append(offers, image.Catalog.Offers...)
		}
	}
	return offers
}
