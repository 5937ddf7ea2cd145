package catalog

// This file names the objects through which a cluster reads each catalog.

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

const (
	// These start the names that oc-mirror gives.
	catalogSourcePrefix  = "cs-"
	clusterCatalogPrefix = "cc-"
	// maxName is that of a Service, which OLM names after a CatalogSource.
	maxName = 63
	// digestDigits is how much of a digest oc-mirror puts in a name.
	digestDigits = 12
	// clusterCatalogsSince is the first minor version of OpenShift 4 that has the kind.
	clusterCatalogsSince = 18
)

// Template returns the labels and the spec of a CatalogSource or a ClusterCatalog. Annotations stay behind, since
// some of them have the cluster set the image.
func Template(object *yamldoc.Node) record.CatalogSource {
	template := record.CatalogSource{}
	template.Spec, _ = object.Get("spec").Any().(map[string]any)
	delete(template.Spec, "image")
	_ = object.Get("metadata", "labels").Decode(&template.Labels) // a cluster would refuse any but texts
	return template
}

func (t *target) declared(kind string) []record.CatalogSource {
	var declared []record.CatalogSource
	for _, object := range t.objects {
		if object.Kind == kind {
			named := Template(object.Node)
			named.Name = object.Name
			named.Namespace = object.Namespace
			declared = append(declared, named)
		}
	}
	return declared
}

// longName is PREFIX-REPOSITORY-TAG.
func (t *target) longName(prefix string) string {
	suffix := t.name.Tag
	if suffix == "" {
		suffix = digest.Digest(t.name.Digest).Encoded()[:digestDigits]
	}
	return shortened(plainName(prefix+path.Base(t.name.Path)+"-"+suffix), maxName)
}

func shortened(name string, length int) string {
	return strings.TrimRight(name[:min(len(name), length)], "-")
}

// usualSources are the names that a Subscription may have for a catalog of an ImageSetConfiguration: OpenShift's
// own, and those that the versions of oc-mirror give.
func (t *target) usualSources() []string {
	short := plainName(path.Base(t.name.Path))
	return []string{t.defaultSource(), t.longName(catalogSourcePrefix), catalogSourcePrefix + short, short}
}

func (t *target) defaultSource() string {
	return cmp.Or(t.builtInName(), t.longName(catalogSourcePrefix))
}

// wantedSources returns the CatalogSources that the target would have if it were the only one.
func (t *target) wantedSources() []record.CatalogSource {
	undeclared := slices.Clone(t.aliases)
	wanted := t.declared(catalogSourceKind)
	if len(wanted)+len(undeclared) == 0 && !t.isOnlyDeclared() {
		undeclared = []record.CatalogSource{{Name: t.defaultSource()}}
	}
	for _, alias := range undeclared {
		if len(t.entries) > 0 {
			alias.Labels = t.entries[0].Template.Labels
			alias.Spec = t.entries[0].Template.Spec
		}
		wanted = append(wanted, alias)
	}
	for i := range wanted {
		wanted[i].Namespace = cmp.Or(wanted[i].Namespace, globalNamespace)
	}
	return distinct(wanted)
}

func (t *target) wantedClusterCatalogs() []record.CatalogSource {
	wanted := t.declared(clusterCatalogKind)
	lacksKind := t.forOpenShift().Before(4, clusterCatalogsSince)
	if len(wanted) == 0 && !t.isOnlyDeclared() && !lacksKind {
		return []record.CatalogSource{{Name: t.longName(clusterCatalogPrefix)}}
	}
	return distinct(wanted)
}

func (t *target) isOnlyDeclared() bool { return len(t.objects) > 0 && len(t.entries) == 0 }

func compareNames(a, b record.CatalogSource) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func haveOneName(a, b record.CatalogSource) bool { return compareNames(a, b) == 0 }

func distinct(objects []record.CatalogSource) []record.CatalogSource {
	slices.SortStableFunc(objects, compareNames)
	return slices.CompactFunc(objects, haveOneName)
}

// uncontested returns a target's objects of one kind. Where another target wants one of the names too, neither gets
// it, since only the user knows which a cluster is to read.
func (s *selection) uncontested(
	t *target, prefix string, wantedBy func(*target) []record.CatalogSource,
) []record.CatalogSource {
	objects := wantedBy(t)
	for i, object := range objects {
		rivals := s.targetsWhere(func(other *target) bool {
			isSame := func(theirs record.CatalogSource) bool { return haveOneName(object, theirs) }
			return other != t && other.isChosenFrom() && slices.ContainsFunc(wantedBy(other), isSame)
		})
		if len(rivals) == 0 {
			continue
		}
		objects[i].Name = s.uniqueName(t, prefix)
		s.out.Notef(source.Warning, "%s: several catalogs could be called %s, so %s is called %s in the cluster",
			t.origin, object.Name, t.name, objects[i].Name).
			WithFix("give that name in the objects that install from it, or make a bundle for each catalog")
	}
	return distinct(objects)
}

func (s *selection) uniqueName(t *target, prefix string) string {
	name := t.longName(prefix)
	if len(s.targetsWhere(func(other *target) bool { return other.longName(prefix) == name })) == 1 {
		return name
	}
	suffix := "-" + digest.FromString(t.name.String()).Encoded()[:digestDigits]
	return shortened(name, maxName-len(suffix)) + suffix
}
