package manifests

import (
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Object is a Kubernetes object.
type Object struct {
	APIVersion, Kind, Namespace, Name string
	Origin                            record.Origin

	inner *source.Object
}

// Decode stores the object in v, by the "yaml" tags of its fields.
func (o *Object) Decode(v any) error { return o.inner.Node.Decode(v) }

// Pod is a pod spec, in an object of any kind.
type Pod struct {
	Object *Object // nil in a file that holds no object
	Origin record.Origin
	// Findings are the images of its containers and volumes.
	Findings []*Finding
	// Editable is false for a pod that a chart or a kustomization renders.
	Editable bool

	inner *source.Pod
}

// Decode stores the pod spec in v, by the "yaml" tags of its fields.
func (p *Pod) Decode(v any) error { return p.inner.Spec.Decode(v) }

// addObjectsAndPods fills r.Objects and r.Pods. It returns the pods by what findings know them as.
func (r *Result) addObjectsAndPods(found *source.Found) map[*source.Pod]*Pod {
	objects := map[*source.Object]*Object{}
	for _, inner := range found.Objects {
		objects[inner] = &Object{
			APIVersion: inner.APIVersion,
			Kind:       inner.Kind,
			Namespace:  inner.Namespace,
			Name:       inner.Name,
			Origin:     inner.File.Origin(inner.Node.Line(), "", ""),
			inner:      inner,
		}
		r.Objects = append(r.Objects, objects[inner])
	}
	pods := map[*source.Pod]*Pod{}
	for _, inner := range found.Pods {
		pods[inner] = &Pod{
			Object:   objects[inner.Object],
			Origin:   inner.File.Origin(inner.Spec.Line(), "", ""),
			Editable: !inner.File.Rendered(),
			inner:    inner,
		}
		r.Pods = append(r.Pods, pods[inner])
	}
	return pods
}
