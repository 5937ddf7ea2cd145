package kubespray_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const inventory = `-- site/hosts.ini --
[kube_control_plane]
node1
[kube_node]
node2
-- site/group_vars/all/offline.yml --
quay_image_repo: quay.io
-- site/group_vars/k8s_cluster/cluster.yml --
kube_version: 1.33.4
pod_infra_image_repo: "{{ kube_image_repo }}/pause"
pod_infra_image_tag: "3.9"
`

func TestInventory(t *testing.T) {
	scantest.Files(t, inventory+"etcd_image_tag: v3.5.0\n")
	result := scantest.Scan(t, manifests.Options{Exclude: []string{"*-manager", "*-scheduler", "*-proxy"}})
	result.WantImages("registry.k8s.io/kube-apiserver:v1.33.4", "registry.k8s.io/pause:3.9")
	result.WantGap(record.GapIncompleteName, "etcd_image_tag")
	result.WantGap(record.GapUnknownVersion, "generate_list.sh -i site/hosts.ini -e @site/group_vars/k8s_cluster/")
}

func TestGeneratedListClosesTheGap(t *testing.T) {
	scantest.Files(t, inventory+"-- images.list --\nregistry.k8s.io/cpa/cluster-proportional-autoscaler:v1.8.8\n")
	scantest.Scan(t, manifests.Options{}).WantNoGap()
}

func TestRewriteSetsTheRegistries(t *testing.T) {
	scantest.Files(t, inventory)
	rewritten := scantest.Scan(t, scantest.ForSite(t)).Rewrite()
	rewritten.WantText("site/group_vars/all/offline.yml", "quay_image_repo: reg.site/m/quay.io\n")
	rewritten.WantText("site/group_vars/all/offline.yml", "kube_image_repo: reg.site/m/registry.k8s.io\n")
	rewritten.WantText("site/group_vars/k8s_cluster/cluster.yml", `"{{ kube_image_repo }}/pause"`)
	rewritten.Apply()
	scantest.Scan(t, scantest.ForSite(t)).Rewrite().WantNoChange()
}
