package catalog

// This file turns what is chosen into findings.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/olm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func (s *selection) list() {
	for _, t := range s.targets {
		if !t.isChosenFrom() {
			s.listUnused(t)
			continue
		}
		s.listCatalog(t)
		for _, bundle := range t.choice.Bundles() {
			s.listBundle(t, bundle)
		}
		s.reportUpgrades(t)
	}
}

func (t *target) isChosenFrom() bool { return t.choice != nil && !t.choice.IsEmpty() }

func (t *target) originOf(name string) record.Origin { return cmp.Or(t.origins[name], t.origin) }

func (t *target) finding() *source.Finding {
	finding := &source.Finding{Ref: t.name, Origin: t.origin, Roles: []record.Role{{Kind: record.RoleCatalog}}}
	finding.Origin.Rule = "catalog"
	return finding
}

// listUnused is for a catalog that the cluster would show in full, with operators that it cannot install.
func (s *selection) listUnused(t *target) {
	if len(t.objects) == 0 {
		return
	}
	s.out.Add(t.finding())
	bundled, _ := s.env.Bundles.Find(t.name)
	wasChosenFrom := s.env.Fetcher.InSite() && bundled.Catalog != nil
	if !t.isWanted && !wasChosenFrom {
		s.out.Gapf(record.GapOperatorImages, t.origin,
			"%s is a catalog of operators, and none of them is chosen", t.name).
			WithFix("add your Subscriptions or ClusterExtensions to the inputs, or name it in an ImageSetConfiguration")
	}
}

func (s *selection) listCatalog(t *target) {
	finding := t.finding()
	finding.Catalog = s.describe(t)
	s.out.Add(finding)
	if t.isOnlyDeclared() {
		s.out.Notef(source.Unmoved, "the operators of %s are pulled by their upstream names", t.name).
			WithFix("'airgap config openshift' prints the rules that send them to the site's registry")
	}

	// A catalog that is the site's own must not be replaced by a part of it.
	if t.inSite || s.env.IsInSite(t.name) {
		return
	}
	if t.isWhole() {
		if t.name != t.address.Image {
			finding.Recipe = t.address.Recipe()
		}
		return
	}
	recipe, err := t.choice.Recipe()
	if err != nil {
		s.out.Errorf("%s: cannot filter %s: %w", t.origin, t.address, err)
		return
	}
	recipe.Base = t.address.Image
	recipe.Layout = string(t.address.Layout)
	finding.Recipe = &recipe
	s.reportCaches(t)
}

func (s *selection) reportCaches(t *target) {
	for _, object := range t.objects {
		if object.Node.Text("spec", podKey, contentKey, "cacheDir") != "" {
			s.out.Gapf(record.GapUnsupported, object.Origin(),
				"the CatalogSource %s asks for a cache, and would not start with a filtered catalog", object.Name).
				WithFix("remove spec.grpcPodConfig.extractContent, or only its cacheDir if the image has no opm")
		}
	}
}

func (s *selection) listBundle(t *target, bundle *olm.Bundle) {
	origin := t.originOf(bundle.Package.Name)
	origin.Rule = "operator"
	origin.Detail = bundle.Name
	for _, name := range bundle.Images {
		image, err := ref.Parse(strings.TrimPrefix(name, source.Transport))
		if err != nil {
			s.out.Gapf(record.GapIncompleteName, origin, "%s names an image that is not listed: %s", bundle.Name, err).
				WithFix("add the image that is meant with --image, and accept this gap")
			continue
		}
		role := record.Role{Kind: record.RoleOperator, Name: bundle.Package.Name}
		if name == bundle.Image {
			role.Kind = record.RoleOperatorManifests
		}
		s.out.Add(&source.Finding{Ref: image, Spelling: name, Origin: origin, Roles: []record.Role{role}})
	}
}

// reportUpgrades tells what the new catalog takes away from a site that has an earlier one.
func (s *selection) reportUpgrades(t *target) {
	for _, offer := range t.stranded {
		s.reportStranded(t, offer)
	}
	earlier, _ := s.env.Bundles.Find(t.name)
	if earlier.Catalog == nil || t.inSite {
		return
	}
	var dropped []string
	for _, offer := range earlier.Catalog.Offers {
		if !t.choice.Has(offer.Package) {
			dropped = append(dropped, offer.Package)
		}
	}
	if len(dropped) > 0 {
		s.out.Notef(source.Warning, "%s: %s replaces the site's catalog, and no longer has %s",
			t.origin, t.name, strings.Join(slices.Compact(dropped), ", ")).
			WithFix("to keep them, name them again; their layers do not cross twice")
	}
}

func (s *selection) reportStranded(t *target, offer record.Offer) {
	at := t.originOf(offer.Package)
	if t.choice.IsInstalled(offer) {
		s.out.Gapf(record.GapUpgradePath, at,
			"no upgrade in the channel %s leads on from %s, which a Subscription has installed",
			offer.Channel, offer.Bundle).
			WithFix("upgrade it from an older catalog or channel first")
		return
	}
	s.out.Gapf(record.GapUpgradePath, at,
		"no upgrade leads on from %s, which an earlier bundle has in the channel %s", offer.Bundle, offer.Channel).
		WithFix("if no cluster has that version installed, accept this gap; " +
			"if one has, upgrade it from an older catalog or channel first")
}
