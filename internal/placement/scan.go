package placement

import "github.com/airgap-tools/airgap/manifests"

// ReadCluster collects what the scanned objects say about where pods go.
func ReadCluster(scanned *manifests.Result) (*Cluster, error) {
	cluster := NewCluster()
	for _, object := range scanned.Objects {
		if err := cluster.Add(objectOf(object)); err != nil {
			return nil, err
		}
	}
	return cluster, nil
}

// WorkloadOf returns a scanned pod spec as Cluster.Pod takes it.
func WorkloadOf(pod *manifests.Pod) Workload {
	return Workload{Object: objectOf(pod.Object), Origin: pod.Origin, DecodeSpec: pod.Decode}
}

func objectOf(object *manifests.Object) *Object {
	if object == nil {
		return nil
	}
	return &Object{
		APIVersion: object.APIVersion,
		Kind:       object.Kind,
		Namespace:  object.Namespace,
		Name:       object.Name,
		Origin:     object.Origin,
		Decode:     object.Decode,
	}
}
