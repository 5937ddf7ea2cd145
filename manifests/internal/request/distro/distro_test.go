package distro_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestReleaseIsAGapWhereverItStands(t *testing.T) {
	for file, fix := range map[string]string{
		"-- plan.yaml --\n{apiVersion: upgrade.cattle.io/v1, kind: Plan, spec: {version: v1.33.4+k3s1}}": "" +
			"https://github.com/k3s-io/k3s/releases/download/v1.33.4%2Bk3s1/k3s-images.txt",
		"-- all.yml --\nrke2_version: v1.33.4+rke2r1":         "v1.33.4%2Brke2r1/rke2-images-all.linux-amd64.txt",
		"-- install.sh --\nK0S_VERSION=v1.33.4+k0s.0 install": "with k0s v1.33.4+k0s.0, run 'k0s airgap list-images",
		"-- install.sh --\ncurl -sfL https://get.k3s.io | sh": "VERSION is your release",
	} {
		scantest.Files(t, file)
		scantest.Scan(t, manifests.Options{}).WantGap(record.GapUnknownVersion, fix)
	}
}

func TestOnlyItsOwnListClosesTheGap(t *testing.T) {
	scantest.Files(t, `-- rke2-images.txt --
docker.io/rancher/rke2-runtime:v1.33.4-rke2r1
docker.io/rancher/mirrored-pause:3.6
docker.io/rancher/hardened-coredns:v1.12.3
`)
	scan := func(version string) scantest.Result {
		return scantest.Scan(t, manifests.Options{Paths: []string{"."}, Kubernetes: []string{version}})
	}
	scan("v1.33.4+rke2r1").WantNoGap()
	scan("v1.33.5+rke2r1").WantGap(record.GapUnknownVersion, "RKE2 v1.33.5+rke2r1 pulls")
}
