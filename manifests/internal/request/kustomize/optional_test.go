package kustomize_test

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const busybox = "docker.io/library/busybox:1.36"

func TestFeaturesOfHelmChartsGoThroughTheBuild(t *testing.T) {
	scantest.Files(t, scantest.WebChart("charts/web", "1.0.0")+`
-- kustomization.yaml --
namespace: shop
helmCharts: [{name: web}]
images: [{name: quay.io/acme/exporter, newTag: 1.1.0}]
`)
	scantest.Scan(t, manifests.Options{}).WantImages(scantest.Web)
	result := scantest.Scan(t, manifests.Options{Optional: true})
	result.WantNoGap()
	for _, finding := range result.Findings {
		if finding.Origin.Line > 3 {
			t.Errorf("%s is said to come from %s, which the file lacks", finding.Ref, finding.Origin)
		}
	}
	rewritten := result.Cross(busybox, scantest.Web, "quay.io/acme/exporter:1.1.0")
	rewritten.WantText("kustomization.yaml", "newName: reg.site/m/quay.io/acme/exporter")
	rewritten.WantText("kustomization.yaml", "newName: reg.site/m/docker.io/library/busybox")
	for _, file := range rewritten.Files {
		if strings.Contains(string(file.New), "Feature") {
			t.Errorf("%s speaks of an object that no cluster has:\n%s", file.Path, file.New)
		}
	}
}

func TestFeatureOfHelmChartsThatIsNoContainerIsListedAndNotMoved(t *testing.T) {
	scantest.Files(t, scantest.WebChart("charts/web", "1.0.0")+`
-- charts/web/templates/backup.yaml --
{{- if .Values.backup }}
apiVersion: v1
kind: ConfigMap
metadata: {name: backup}
data:
  image: quay.io/acme/backup:2.0
{{- end }}
-- kustomization.yaml --
helmCharts: [{name: web}]
`)
	result := scantest.Scan(t, manifests.Options{Optional: true})
	result.WantImages(busybox, scantest.Web, "quay.io/acme/backup:2.0", scantest.Metrics)
	result.Rewrite().WantGap(record.GapNotRepointed, "no patch moves quay.io/acme/backup:2.0")
}
