package catalog

// This file reads the objects that declare a catalog, and those that install an operator from one.

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/olm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	catalogSourceKind  = "CatalogSource"
	clusterCatalogKind = "ClusterCatalog"
)

func (s *selection) declare(object *source.Object) {
	text := cmp.Or(object.Node.Text("spec", "image"), object.Node.Text("spec", "source", "image", "ref"))
	image, err := ref.Parse(text)
	if err != nil {
		s.out.Gapf(record.GapOperatorImages, object.Origin(),
			"the %s %s names no image that airgap can read, so its operators are not listed", object.Kind, object.Name).
			WithFix("scan each operator's ClusterServiceVersion, and accept this gap")
		return
	}
	image = s.env.Source(image)
	t := s.target(image, Address{Image: image}, object.Origin())
	t.objects = append(t.objects, object)
}

func (s *selection) subscribe(ctx context.Context, object *source.Object, spec *yamldoc.Node) {
	wanted := olm.Subscription{
		Package:      spec.Text("name"),
		Channel:      spec.Text("channel"),
		StartingCSV:  spec.Text("startingCSV"),
		InstalledCSV: object.Node.Text("status", "installedCSV"),
	}
	if s.hasPlaceholder(object, wanted.Package, wanted.Channel, wanted.StartingCSV) {
		return
	}
	from := record.CatalogSource{Name: spec.Text("source"), Namespace: spec.Text("sourceNamespace")}
	candidates := s.behindSource(from, object.Origin())
	if len(candidates) == 0 {
		s.out.Gapf(record.GapOperatorImages, object.Origin(),
			"this installs the operator %s, whose images only its catalog names", wanted.Package).
			WithFix("%s", fixForSource(from.Name))
		return
	}
	choose := func(choice *olm.Choice) error { return choice.Subscribe(wanted) }
	s.install(ctx, object, wanted.Package, candidates, choose)
}

// behindSource returns the catalogs that a CatalogSource may stand for. There are several where the inputs are for
// several clusters, or for several versions of OpenShift.
func (s *selection) behindSource(from record.CatalogSource, at record.Origin) []*target {
	declared := s.targetsWhere(func(t *target) bool {
		return slices.ContainsFunc(t.objects, func(object *source.Object) bool {
			// A namespace is often set only when an object is applied.
			inNamespace := object.Namespace == from.Namespace || object.Namespace == "" || from.Namespace == ""
			return object.Kind == catalogSourceKind && object.Name == from.Name && inNamespace
		})
	})
	if len(declared) > 0 {
		return declared
	}
	found := s.targetsWhere(func(t *target) bool {
		return len(t.entries) > 0 && slices.Contains(t.usualSources(), from.Name)
	})
	if len(found) == 0 {
		found = s.builtIn(from.Name, at)
	}
	for _, t := range found {
		t.aliases = append(t.aliases, from)
	}
	return found
}

func (s *selection) targetsWhere(fits func(*target) bool) []*target {
	return slices.DeleteFunc(slices.Clone(s.targets), func(t *target) bool { return !fits(t) })
}

// install chooses from each candidate that has what an object asks for. It is enough that one has.
func (s *selection) install(
	ctx context.Context, object *source.Object, name string, candidates []*target, choose func(*olm.Choice) error,
) {
	var nearest *target
	var mismatch error
	isSettled := false
	for _, t := range candidates {
		if err := s.open(ctx, t); err != nil {
			t.isWanted = true
			isSettled = true
			s.out.Gapf(record.GapSourceMissing, object.Origin(),
				"the images of the operator %s are not listed: %s", name, err).
				WithFix("%s", hint.Fix(err))
			continue
		}
		err := choose(t.choice)
		switch {
		case err == nil:
			t.isWanted = true
			isSettled = true
			t.noteOrigin(name, object.Origin())
		case nearest == nil || t.choice.Catalog.Packages[name] != nil:
			nearest = t
			mismatch = err
		}
	}
	if !isSettled {
		nearest.isWanted = true
		s.reportMismatch(nearest, object.Origin(), mismatch)
	}
}

// hasPlaceholder reports a value that a template or a policy fills in later, or that a patch has yet to set.
func (s *selection) hasPlaceholder(object *source.Object, name string, others ...string) bool {
	isPlaceholder := func(value string) bool { return strings.ContainsAny(value, "${") }
	if name != "" && !slices.ContainsFunc(append(others, name), isPlaceholder) {
		return false
	}
	s.out.Gapf(record.GapOperatorImages, object.Origin(),
		"the %s %s does not say in full which operator it installs", object.Kind, object.Name).
		WithFix("scan it with its values filled in; or name it in an ImageSetConfiguration, and accept this gap")
	return true
}
