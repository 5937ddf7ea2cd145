package kubeadm_test

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const header = "-- kubeadm.yaml --\napiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"

func TestSettingsChangeTheSet(t *testing.T) {
	scantest.Files(t, header+`
kubernetesVersion: v1.34.3
imageRepository: mirror.example/k8s
proxy: {disabled: true}
etcd: {external: {endpoints: ["https://etcd:2379"]}}
dns: {imageTag: v9}
`)
	scantest.Scan(t, manifests.Options{}).WantImages(
		"mirror.example/k8s/coredns:v9",
		"mirror.example/k8s/kube-apiserver:v1.34.3",
		"mirror.example/k8s/kube-controller-manager:v1.34.3",
		"mirror.example/k8s/kube-scheduler:v1.34.3",
		"mirror.example/k8s/pause:3.10.1",
	)
}

func TestLabelNeedsAnExactVersion(t *testing.T) {
	scantest.Files(t, header+"kubernetesVersion: stable-1\n")
	scantest.WantError(t, manifests.Options{}, "kubernetesVersion is stable-1, which does not tell the image tags")

	o := manifests.Options{Paths: []string{"."}, Kubernetes: []string{"1.34.3"}}
	scantest.Scan(t, o).Rewrite().WantText("kubeadm.yaml", "kubernetesVersion: v1.34.3\n")
}

func TestRewriteKeepsCoreDNSNested(t *testing.T) {
	scantest.Files(t, header+"kubernetesVersion: v1.34.3\n")
	rewritten := scantest.Scan(t, manifests.Options{}).Rewrite()
	rewritten.WantText("kubeadm.yaml", `imageRepository: reg.site/m/registry.k8s.io
dns:
  imageRepository: reg.site/m/registry.k8s.io/coredns
`)
}

func TestRenderedConfigIsListedAndNotMoved(t *testing.T) {
	scantest.Files(t, `
-- Chart.yaml --
{apiVersion: v2, name: cluster, version: 1.0.0}
-- templates/kubeadm.yaml --
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.3
`)
	result := scantest.Scan(t, manifests.Options{Exclude: []string{"*/kube-*", "*/etcd", "*/coredns"}})
	result.WantImages("registry.k8s.io/pause:3.10.1")
	result.Rewrite().WantGap(record.GapNotRepointed, "is rendered, so kubeadm still pulls from the internet")
}

// onlyServerAndPause leaves one image that is tagged with the version, and one that is not.
var onlyServerAndPause = manifests.Options{
	Exclude: []string{"*-manager", "*-scheduler", "*-proxy", "*/etcd", "*/coredns"},
}

func TestUpgradeAddsItsRelease(t *testing.T) {
	scantest.Files(t, header+`kubernetesVersion: v1.33.6
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: UpgradeConfiguration
apply: {kubernetesVersion: v1.34.3}
`)
	result := scantest.Scan(t, onlyServerAndPause)
	result.WantImages(
		"registry.k8s.io/kube-apiserver:v1.33.6",
		"registry.k8s.io/kube-apiserver:v1.34.3",
		"registry.k8s.io/pause:3.10",
		"registry.k8s.io/pause:3.10.1",
	)
}

func TestDefaultRepositoryDoesNotMoveACIBuild(t *testing.T) {
	scantest.Files(t, header+"kubernetesVersion: ci/v1.34.3\nimageRepository: registry.k8s.io\n")
	scantest.Scan(t, onlyServerAndPause).WantImages(
		"gcr.io/k8s-staging-ci-images/kube-apiserver:v1.34.3",
		"registry.k8s.io/pause:3.10.1",
	)
}

func TestOldAPIIsReported(t *testing.T) {
	scantest.Files(t, strings.Replace(header, "v1beta4", "v1beta3", 1)+"kubernetesVersion: v1.37.1\n")
	scantest.Scan(t, manifests.Options{}).WantNote("kubeadm 1.37.1 refuses a config of kubeadm.k8s.io/v1beta3")
}
