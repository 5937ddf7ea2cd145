package rancher_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestK3sPutsItsRegistryBeforeThePauseImage(t *testing.T) {
	scantest.Files(t, `-- k3s/config.yaml --
pause-image: rancher/mirrored-pause:3.6
system-default-registry: old.example
-- k3s/config.yaml.d/10.yaml --
system-default-registry: mirror.example
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("mirror.example/rancher/mirrored-pause:3.6")
	result.WantGap(record.GapUnknownVersion, "k3s-images.txt")
}

func TestRKE2TakesAnImageAsItIsNamed(t *testing.T) {
	scantest.Files(t, `-- config.yaml --
cni: cilium
system-default-registry: mirror.example
pause-image: rancher/mirrored-pause:3.6
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("docker.io/rancher/mirrored-pause:3.6")
	result.WantGap(record.GapUnknownVersion, "rke2-images-all")
}

func TestRewriteSetsTheDefaultRegistry(t *testing.T) {
	for name, content := range map[string]string{
		"config.yaml": "tls-san: [a.example]\npause-image: rancher/mirrored-pause:3.6",
		"user-data": "#cloud-config\nwrite_files:\n- path: /etc/rancher/k3s/config.yaml\n" +
			"  content: |\n    debug: true\n",
		"capi.yaml": "apiVersion: controlplane.cluster.x-k8s.io/v1beta1\nkind: RKE2ControlPlane\n" +
			"spec:\n  version: v1.33.4+rke2r1",
	} {
		scantest.Files(t, "-- "+name+" --\n"+content)
		rewritten := scantest.Scan(t, scantest.ForSite(t)).Rewrite()
		rewritten.WantText(name, "egistry: reg.site/m/docker.io\n")
		rewritten.Apply()
		scantest.Scan(t, scantest.ForSite(t)).Rewrite().WantNoChange()
	}
}
