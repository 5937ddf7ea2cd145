package preflight

import (
	"github.com/airgap-tools/airgap/internal/placement"
	"github.com/airgap-tools/airgap/manifests"
)

// readCluster collects what the scanned objects say about where pods go.
func readCluster(scanned *manifests.Result) (*placement.Cluster, error) {
	cluster := placement.NewCluster()
	for _, object := range scanned.Objects {
		if err := cluster.Add(placementObject(object)); err != nil {
			return nil, err
		}
	}
	return cluster, nil
}

func workload(pod *manifests.Pod) placement.Workload {
	return placement.Workload{Object: placementObject(pod.Object), Origin: pod.Origin, DecodeSpec: pod.Decode}
}

func placementObject(object *manifests.Object) *placement.Object {
	if object == nil {
		return nil
	}
	return &placement.Object{
		APIVersion: object.APIVersion,
		Kind:       object.Kind,
		Namespace:  object.Namespace,
		Name:       object.Name,
		Origin:     object.Origin,
		Decode:     object.Decode,
	}
}
