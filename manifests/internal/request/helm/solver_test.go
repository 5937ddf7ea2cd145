package helm_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
)

func TestRewriteGoesOnAfterAValueThatMovesAnotherPlace(t *testing.T) {
	scantest.Files(t, chartWith("backup: {repository: quay.io/acme}\ntools: {repository: quay.io/acme}", `
  - {name: backup, image: "{{ .Values.backup.repository }}/tools:1"}
  - {name: tools, image: "{{ .Values.tools.repository }}/tools:1"}`))
	scantest.Scan(t, manifests.Options{}).Rewrite().WantText("shop/airgap-values.yaml",
		"backup:\n  repository: reg.site/m/quay.io/acme\ntools:\n  repository: reg.site/m/quay.io/acme\n")
}

func TestRewriteFindsThePrefixAmongManyThatAreAlike(t *testing.T) {
	var values strings.Builder
	for i := range 50 {
		fmt.Fprintf(&values, "part%02d: {registry: ghcr.io}\n", i)
	}
	scantest.Files(t, chartWith(values.String(), `  - {name: last, image: "{{ .Values.part49.registry }}/acme/x:1"}`))
	scantest.Scan(t, manifests.Options{}).Rewrite().
		WantText("shop/airgap-values.yaml", "app:1\npart49:\n  registry: reg.site/m/ghcr.io\n")
}

func TestRewritePutsNoHostIntoANameThatGetsARegistry(t *testing.T) {
	scantest.Files(t, chartWith("registry: ''\nsidecar: {imageName: agent}", `
  - name: injector
    image: {{ .Values.app }}
    env:
    - {name: INJECTOR_REGISTRY, value: {{ .Values.registry | default "ghcr.io/acme" }} }
    - {name: INJECTOR_SIDECAR_IMAGE_NAME, value: {{ .Values.sidecar.imageName }} }
    - {name: INJECTOR_SIDECAR_IMAGE_TAG, value: "7.1"}`))
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("ghcr.io/acme/agent:7.1", "quay.io/acme/app:1")
	result.Rewrite().WantText("shop/airgap-values.yaml", "registry: reg.site/m/ghcr.io/acme\n")
}
