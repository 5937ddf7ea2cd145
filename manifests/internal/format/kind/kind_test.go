package kind_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const header = "-- kind.yaml --\napiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n"

func TestImagesBuiltIntoKindAreGaps(t *testing.T) {
	scantest.Files(t, header+"nodes: [{role: control-plane}, {role: control-plane}]")
	result := scantest.Scan(t, manifests.Options{})
	result.WantGap(record.GapUnknownVersion, "the node image")
	result.WantGap(record.GapUnknownVersion, "a load balancer")

	given := []string{"kindest/node:v1.31.0", "kindest/haproxy:v20230606-42a2262b"}
	scantest.Scan(t, manifests.Options{Paths: []string{"."}, Images: given}).WantNoGap()
}

func TestPatchesThatRenameNothingAddNothing(t *testing.T) {
	scantest.Files(t, header+`nodes: [{image: "kindest/node:v1.31.0"}]
kubeadmConfigPatches: ["kind: ClusterConfiguration\nclusterName: a"]
containerdConfigPatches: ["[plugins.\"io.containerd.grpc.v1.cri\".registry]\nconfig_path = '/certs.d'"]
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("docker.io/kindest/node:v1.31.0")
	result.WantNoGap()
}

func TestPatchesThatRenameImages(t *testing.T) {
	scantest.Files(t, header+`nodes: [{image: "kindest/node:v1.31.0"}]
kubeadmConfigPatches:
- |
  kind: ClusterConfiguration
  imageRepository: mirror.example
containerdConfigPatches:
- |
  [plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "mirror.example/pause:3.9"
`)
	scantest.Scan(t, manifests.Options{Exclude: []string{"*/kube-*", "*/coredns"}}).WantImages(
		"docker.io/kindest/node:v1.31.0", "mirror.example/etcd:3.5.15-0",
		"mirror.example/pause:3.10", "mirror.example/pause:3.9")
	rewritten := scantest.Scan(t, scantest.ForSite(t)).Rewrite()
	rewritten.WantText("kind.yaml", "  imageRepository: reg.site/m/mirror.example\n")
	rewritten.WantText("kind.yaml", `  sandbox_image = "reg.site/m/mirror.example/pause:3.9"`)
}
