package talos_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const config = `-- controlplane.yaml --
version: v1alpha1
machine:
  type: controlplane
  install: {image: "ghcr.io/siderolabs/installer:v1.12.6"}
cluster:
  proxy: {image: "registry.k8s.io/kube-proxy:v1.35.2", disabled: true}
`

func TestReleaseIsThatOfTheInstaller(t *testing.T) {
	scantest.Files(t, config)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("ghcr.io/siderolabs/installer:v1.12.6")
	result.WantGap(record.GapUnknownVersion, "with talosctl v1.12.6, run 'talosctl image default")
}

func TestRewriteAddsMirrorRules(t *testing.T) {
	for name, file := range map[string]string{
		"controlplane.yaml": config,
		"capi.yaml": "-- capi.yaml --\napiVersion: bootstrap.cluster.x-k8s.io/v1alpha3\nkind: TalosConfig\n" +
			"spec:\n  generateType: worker\n",
	} {
		scantest.Files(t, file)
		rewritten := scantest.Scan(t, scantest.ForSite(t)).Rewrite()
		rewritten.WantText(name, "https://reg.site/v2/m/registry.k8s.io")
		rewritten.Apply()
		scantest.Scan(t, scantest.ForSite(t)).Rewrite().WantNoChange()
	}
}

func TestRuleThatLeadsElsewhereIsAGap(t *testing.T) {
	scantest.Files(t, config+`---
apiVersion: v1alpha1
kind: RegistryMirrorConfig
name: ghcr.io
endpoints: [{url: "https://cache.example"}]
`)
	scantest.Scan(t, scantest.ForSite(t)).Rewrite().WantGap(record.GapNotRepointed, "the mirror rule for ghcr.io")
}

func TestExtraManifestIsRead(t *testing.T) {
	server := scantest.NewServer(t)
	url := server.File("cni.yaml", "{apiVersion: v1, kind: Pod, spec: {containers: [{image: quay.io/acme/cni:1}]}}")
	scantest.Files(t, "-- patch.yaml --\ncluster: {extraManifests: ['"+url+"', '"+url+".absent']}")
	result := scantest.Scan(t, server.Options())
	result.WantImages("quay.io/acme/cni:1")
	result.WantGap(record.GapSourceMissing, "cni.yaml.absent")
}
