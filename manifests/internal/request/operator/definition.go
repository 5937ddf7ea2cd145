package operator

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// definition is a kind of resource that an operator brings.
type definition struct {
	object      *source.Object
	group, kind string
	images      imageField
}

// imageField says how a kind's resources name images. Of several fields, the greatest counts.
type imageField int

const (
	noImage       imageField = iota // or no schema
	usersImage                      // in a container, or in a field that must be set
	optionalImage                   // in a field that the operator fills in if it is left out
)

// definitionsFor returns the kinds that a workload is the controller of.
func (all *inputs) definitionsFor(workload *source.Object, allowed []permission) []definition {
	var definitions []definition
	for _, object := range all.byKind[definitionKind] {
		plural, group, _ := strings.Cut(object.Name, ".")
		if slices.ContainsFunc(allowed, func(p permission) bool { return p.reconciles(group, plural) }) {
			definitions = append(definitions, readDefinition(object, group))
		}
	}
	if len(definitions) > 0 {
		return definitions
	}
	for _, owned := range workload.Node.Get("spec", "customresourcedefinitions", "owned").Items() {
		_, group, _ := strings.Cut(owned.Text("name"), ".")
		definitions = append(definitions, definition{object: workload, group: group, kind: owned.Text("kind")})
	}
	return definitions
}

func readDefinition(object *source.Object, group string) definition {
	d := definition{object: object, group: group, kind: object.Node.Text("spec", "names", "kind")}
	for _, spec := range fields.Follow(object.Node, "spec.versions.*.schema.openAPIV3Schema.properties.spec") {
		d.images = max(d.images, imageFieldIn(spec))
	}
	return d
}

var (
	imageKey = regexp.MustCompile(`^image$|Image$|^imageName$`)
	// Volumes have fields named "image" for other things.
	volumeKey = regexp.MustCompile(`(?i)volume|^rbd$`)
)

func imageFieldIn(schema *yamldoc.Node) imageField {
	if items := schema.Get("items"); items != nil {
		return imageFieldIn(items)
	}
	found := noImage
	for key, property := range schema.Get("properties").Entries() {
		isKey := func(n *yamldoc.Node) bool { return n.Value == key.Value }
		switch {
		case volumeKey.MatchString(key.Value):
		case !imageKey.MatchString(key.Value):
			found = max(found, imageFieldIn(property))
		case isContainer(schema) || slices.ContainsFunc(schema.Get("required").Items(), isKey):
			found = max(found, usersImage)
		default:
			return optionalImage
		}
	}
	return found
}

// isContainer recognises the schema of Kubernetes' own Container, by a field that no other has.
func isContainer(schema *yamldoc.Node) bool {
	return schema.Get("properties", "terminationMessagePath") != nil
}
