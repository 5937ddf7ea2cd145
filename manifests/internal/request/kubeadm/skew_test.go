package kubeadm_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func TestUpgradeCannotSkipAMinorVersion(t *testing.T) {
	scantest.Files(t, `
-- nodes.yaml --
apiVersion: v1
kind: Node
metadata: {name: a}
status: {nodeInfo: {kubeletVersion: v1.28.4, containerRuntimeVersion: "containerd://1.7.27"}}
`)
	scan := func(versions ...string) scantest.Result {
		return scantest.Scan(t, manifests.Options{Paths: []string{"."}, Kubernetes: versions})
	}
	scan("1.31.2").WantGap(record.GapSkippedVersion, "add --kubernetes 1.29.15 --kubernetes 1.30.14,")
	scan("1.29.1").WantNoGap()
	scan("1.29.1", "1.30.1", "1.31.2").WantNoGap()
}

func TestEarlierBundleTellsTheSitesVersion(t *testing.T) {
	apiServer := ref.Ref{Host: "registry.k8s.io", Path: "kube-apiserver", Tag: "v1.29.3"}
	earlier := record.NewSet(&record.Record{Images: []record.Image{{Need: record.Need{Ref: apiServer}}}})
	scantest.Scan(t, manifests.Options{Kubernetes: []string{"1.31.2"}, Bundles: earlier}).
		WantGap(record.GapSkippedVersion, "the earlier bundles have Kubernetes 1.29")
}
