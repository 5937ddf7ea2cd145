package catalog

import (
	"context"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/olm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

const (
	// nameLabel is the label that a cluster gives each ClusterCatalog.
	nameLabel = "olm.operatorframework.io/metadata.name"
	// builtInPrefix turns the name of a built-in CatalogSource into that of its ClusterCatalog.
	builtInPrefix = "openshift-"
)

func (s *selection) extend(ctx context.Context, object *source.Object) {
	spec := object.Node.Get("spec", "source", "catalog")
	wanted := olm.Extension{
		Package:  spec.Text("packageName"),
		Channels: spec.Get("channels").Texts(),
		Version:  spec.Text("version"),
	}
	if s.hasPlaceholder(object, wanted.Package, append([]string{wanted.Version}, wanted.Channels...)...) {
		return
	}
	selector, err := parseSelector(spec.Get("selector"))
	if err != nil {
		s.out.Errorf("%s: %w", object.Origin(), err).WithFix("correct spec.source.catalog.selector")
		return
	}
	candidates := s.selectedBy(selector, object.Origin())
	if len(candidates) == 0 {
		s.out.Gapf(record.GapOperatorImages, object.Origin(),
			"this installs the operator %s, whose images only its catalog names", wanted.Package).
			WithFix("add its ClusterCatalog to the inputs, or name the catalog in an ImageSetConfiguration")
		return
	}
	choose := func(choice *olm.Choice) error { return choice.Extend(wanted) }
	s.install(ctx, object, wanted.Package, candidates, choose)
}

func parseSelector(node *yamldoc.Node) (labels.Selector, error) {
	raw, err := json.Marshal(node.Any())
	if err != nil {
		return nil, err
	}
	var selector metav1.LabelSelector
	if err := json.Unmarshal(raw, &selector); err != nil {
		return nil, err
	}
	return metav1.LabelSelectorAsSelector(&selector)
}

func (s *selection) selectedBy(selector labels.Selector, at record.Origin) []*target {
	selects := func(set labels.Set) bool { return selector.Matches(set) }
	found := s.targetsWhere(func(t *target) bool { return slices.ContainsFunc(t.clusterCatalogLabels(), selects) })
	if len(found) > 0 {
		return found
	}
	for _, known := range builtIns {
		if selects(labels.Set{nameLabel: builtInPrefix + known.source}) {
			return s.builtIn(known.source, at)
		}
	}
	return nil
}

// clusterCatalogLabels returns the labels of each ClusterCatalog that stands for the target, or is going to.
func (t *target) clusterCatalogLabels() []labels.Set {
	var sets []labels.Set
	for _, declared := range t.declared(clusterCatalogKind) {
		sets = append(sets, labels.Merge(declared.Labels, labels.Set{nameLabel: declared.Name}))
	}
	if len(t.entries) == 0 {
		return sets
	}
	sets = append(sets, labels.Set{nameLabel: t.longName(clusterCatalogPrefix)})
	if name := t.builtInName(); name != "" {
		sets = append(sets, labels.Set{nameLabel: builtInPrefix + name})
	}
	return sets
}
