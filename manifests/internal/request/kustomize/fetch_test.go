package kustomize_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/scantest"
)

const pod = `
apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  containers: [{name: shop, image: "ghcr.io/acme/shop:1.0.0"}]
`

func TestRemoteFileIsCopiedBesideItsKustomization(t *testing.T) {
	p := scantest.NewPlatform(t)
	url := p.File("v1/install.yaml", pod)
	rewritten := p.Scan("-- kustomization.yaml --\nresources: ['" + url + "']\n").Cross("ghcr.io/acme/shop:1.0.0")
	copied := "airgap-remote/" + strings.ReplaceAll(strings.TrimPrefix(url, "http://"), ":", "_")
	rewritten.WantText("kustomization.yaml", copied)
	rewritten.WantText(filepath.FromSlash(copied), pod)
}

func TestRemoteBaseIsClonedAndRepointed(t *testing.T) {
	p := scantest.NewPlatform(t)
	const base = "-- base/kustomization.yaml --\nresources: [pod.yaml]\n-- base/pod.yaml --" + pod
	url, _ := p.Commit("acme/shop.git", base, "v1")
	rewritten := p.Scan("-- kustomization.yaml --\nresources: ['" + url + "//base?ref=v1']\n").
		Cross("ghcr.io/acme/shop:1.0.0")
	rewritten.WantText("kustomization.yaml", "acme-shop.git//base?ref=v1")
}

func TestHelmChartsAreRendered(t *testing.T) {
	p := scantest.NewPlatform(t)
	result := p.Scan(`
-- kustomization.yaml --
helmCharts:
  - {name: web, repo: "$CHARTS", version: 1.0.0, valuesFile: values.yaml, valuesInline: {image: {tag: 1.2.0}}}
-- values.yaml --
image: {tag: 1.1.0}
metrics: {enabled: true}
`)
	result.WantImages("ghcr.io/acme/web:1.2.0", scantest.Metrics)
	result.WantNoGap()
	rewritten := result.Rewrite()
	rewritten.WantText("kustomization.yaml", "oci://"+p.Parent)
	rewritten.WantText("kustomization.yaml", "newName: reg.site/m/quay.io/acme/exporter")
}
