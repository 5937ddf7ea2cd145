package operator

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// inputs is an index of what the scan has found. A look into an object parses it again, so few must be looked into.
type inputs struct {
	byKind map[string][]*source.Object
	// named holds the images that each object names, and lastParts the ends of all their repositories.
	named     map[*source.Object][]*source.Finding
	lastParts map[string]bool
	// running holds the images of containers, by the repository that they came from. upstream has its keys in order.
	running  map[string][]*source.Finding
	upstream []string
	// workloads are the objects of the kinds that usually run an operator.
	workloads []*source.Object
	charts    []source.Chart
	bindings  func() map[string][]*source.Object
}

func newInputs(env *source.Env, found *source.Found) *inputs {
	all := &inputs{
		byKind:    map[string][]*source.Object{},
		named:     map[*source.Object][]*source.Finding{},
		lastParts: map[string]bool{},
		running:   map[string][]*source.Finding{},
		charts:    found.Charts,
	}
	all.bindings = sync.OnceValue(all.bindingsByAccount)
	for _, object := range found.Objects {
		all.byKind[object.Kind] = append(all.byKind[object.Kind], object)
		if podPaths[object.Kind] != "" {
			all.workloads = append(all.workloads, object)
		}
	}
	for _, finding := range found.Findings {
		if finding.Object == nil {
			continue
		}
		all.named[finding.Object] = append(all.named[finding.Object], finding)
		all.lastParts[path.Base(finding.Ref.Path)] = true
		// A job with an operator's image is only a hook of its chart.
		if finding.Pod != nil && !strings.HasSuffix(finding.Object.Kind, "Job") {
			upstream := env.Source(finding.Ref).Repository()
			all.running[upstream] = append(all.running[upstream], finding)
		}
	}
	all.upstream = slices.Sorted(maps.Keys(all.running))
	return all
}

// object returns the object of a kind and a name, or nil. One from the same chart or build as near goes first.
func (all *inputs) object(kind, name string, near *source.Object) *source.Object {
	var found *source.Object
	for _, object := range all.byKind[kind] {
		if object.Name != name {
			continue
		}
		if found == nil || areTogether(object, near) {
			found = object
		}
	}
	return found
}

// namedAround returns the images in a workload, and in the ConfigMaps that it may read.
func (all *inputs) namedAround(workload *source.Object) []*source.Finding {
	named := slices.Clone(all.named[workload])
	for _, configMap := range all.byKind["ConfigMap"] {
		if areTogether(configMap, workload) || configMap.Namespace == workload.Namespace {
			named = append(named, all.named[configMap]...)
		}
	}
	return named
}

// areTogether reports whether two objects come from one chart, one build or one file. b may be nil.
func areTogether(a, b *source.Object) bool {
	if b == nil {
		return false
	}
	return a.File == b.File || a.File.Rendered() && a.File.Owner == b.File.Owner
}

func originOf(object *source.Object, rule, detail string) record.Origin {
	return object.File.Origin(object.Node.Line(), rule, detail)
}
