package pause_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
)

func TestBuiltInImageFollowsTheVersion(t *testing.T) {
	for runtime, want := range map[string]string{
		"containerd@1.6.20": "registry.k8s.io/pause:3.6",
		"crio@1.18":         "k8s.gcr.io/pause:3.2",
	} {
		scantest.Scan(t, manifests.Options{Runtimes: []string{runtime}}).WantImages(want)
	}
}

func TestNodeObjectTellsTheRuntime(t *testing.T) {
	scantest.Files(t, `
-- nodes.yaml --
apiVersion: v1
kind: Node
metadata: {name: worker}
status: {nodeInfo: {containerRuntimeVersion: "containerd://1.6.20"}}
`)
	scantest.Scan(t, manifests.Options{}).WantImages("registry.k8s.io/pause:3.6")
}

func TestDefaultIsAssumedWithAWarningAndThenSet(t *testing.T) {
	scantest.Files(t, "-- config.toml --\nversion = 2\n[plugins.\"io.containerd.grpc.v1.cri\"]\n")
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("registry.k8s.io/pause:3.8")
	result.WantNote("depends on its exact version, which is not known")
	result.Rewrite().WantText("config.toml", `sandbox_image = "reg.site/m/registry.k8s.io/pause:3.8"`)
}

func TestFlagBeatsTheConfig(t *testing.T) {
	scantest.Files(t, `
-- crio.conf --
[crio.image]
pause_image = "quay.io/acme/from-config:1"
-- sysconfig --
# CRIO_OPTIONS="--pause-image=quay.io/acme/commented:1"
CRIO_OPTIONS="--pause-image quay.io/acme/from-flag:1"
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("quay.io/acme/from-flag:1")
	result.WantNote("the flag there overrides the pause image of crio.conf")
}

func TestKubeadmAloneLeavesTheRuntimeUnknown(t *testing.T) {
	result := scantest.Scan(t, manifests.Options{Kubernetes: []string{"1.34.3"}})
	result.WantNote("the nodes' own pause image is unknown")
}
