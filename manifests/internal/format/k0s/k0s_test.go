package k0s_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const header = "-- k0s.yaml --\napiVersion: k0s.k0sproject.io/v1beta1\nkind: ClusterConfig\nspec:\n"

func TestRepositoryReplacesEachHost(t *testing.T) {
	scantest.Files(t, header+`
  images:
    repository: mirror.example/k0s
    pause: {image: registry.k8s.io/pause, version: "3.9"}
    calico: {node: {version: v3.29.0}}
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("mirror.example/k0s/pause:3.9")
	result.WantGap(record.GapIncompleteName, "images.calico.node lacks")
	result.WantGap(record.GapUnknownVersion, "k0s airgap list-images")
}

func TestRewriteSetsTheRepository(t *testing.T) {
	scantest.Files(t, header+"  images:\n    coredns: {image: quay.io/k0sproject/coredns, version: 1.11.3}\n")
	rewritten := scantest.Scan(t, scantest.ForSite(t)).Rewrite()
	rewritten.WantText("k0s.yaml", "repository: reg.site/m/quay.io\n")
	rewritten.WantText("k0s.yaml", "{image: reg.site/m/quay.io/k0sproject/coredns, version: 1.11.3}")
	rewritten.Apply()
	scantest.Scan(t, scantest.ForSite(t)).Rewrite().WantNoChange()
}

func TestK0sctlInstallsAChart(t *testing.T) {
	server := scantest.NewServer(t)
	scantest.Files(t, `-- k0sctl.yaml --
apiVersion: k0sctl.k0sproject.io/v1beta1
kind: cluster
spec:
  k0s:
    version: v1.33.4+k0s.0
    config:
      spec:
        extensions:
          helm:
            repositories: [{name: acme, url: "`+server.Charts("charts", scantest.WebChart("web", "1.0.0"))+`"}]
            charts: [{name: web, chartname: acme/web, version: 1.0.0, values: "image: {tag: '2'}"}]
`)
	result := scantest.Scan(t, server.Options())
	result.WantImages("ghcr.io/acme/web:2")
	result.WantGap(record.GapUnknownVersion, "k0s v1.33.4+k0s.0 pulls")
}
