package installer_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const chart = `
-- elsewhere/web/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
`

// installers each install the chart web.
var installers = map[string]string{
	"flux.yaml": `
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec: {chart: {spec: {chart: web, sourceRef: {name: acme}}}}`,
	"chartref.yaml": `
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec: {chartRef: {kind: OCIRepository, name: acme}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: acme}
spec: {url: "oci://ghcr.io/acme/charts/web"}`,
	"argo.yaml": `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  sources:
    - {repoURL: "https://charts.invalid", chart: web}
    - {repoURL: "https://git.invalid/values", ref: values}`,
	"k3s.yaml": `
apiVersion: helm.cattle.io/v1
kind: HelmChart
metadata: {name: shop}
spec: {chart: "https://charts.invalid/web-1.0.0.tgz"}`,
	"helmfile.yaml": `releases: [{name: shop, chart: acme/web}, {name: old, chart: acme/old, installed: false}]`,
	"fleet.yaml":    `helm: {repo: "https://charts.invalid", chart: web}`,
	"tasks.yml": `
- name: Install the shop
  kubernetes.core.helm:
    chart_ref: acme/web`,
}

func TestChartIsAGapUntilItIsAnInput(t *testing.T) {
	for name, content := range installers {
		t.Run(name, func(t *testing.T) {
			scantest.Files(t, "-- "+name+" --\n"+content+chart)
			alone := scantest.Scan(t, manifests.Options{Paths: []string{name}})
			alone.WantGap(record.GapSourceMissing, "installs the chart web, which is not among the inputs")

			site, _ := ref.NewMapping(scantest.Site, ref.LayoutHost)
			together := scantest.Scan(t, manifests.Options{Mapping: site})
			together.WantNoGap()
			together.Rewrite().WantGap(record.GapNotRepointed, "still gets the chart web from outside")
		})
	}
}

func TestChartMustHaveTheVersionAndTheValues(t *testing.T) {
	release := func(spec string) string {
		return "-- release.yaml --\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n" +
			"metadata: {name: shop}\nspec: " + spec + chart
	}
	scantest.Files(t, release(`{chart: {spec: {chart: web, version: 2.0.0}}}`))
	scantest.Scan(t, manifests.Options{}).WantGap(record.GapSourceMissing, "installs the chart web 2.0.0")

	scantest.Files(t, release(`{chart: {spec: {chart: web, version: 1.x}}}`))
	scantest.Scan(t, manifests.Options{}).WantNoGap()

	for _, chart := range []string{"web", "./elsewhere/web"} {
		withValues := release(`{chart: {spec: {chart: ` + chart + `}}, values: {tag: v2}}`)
		scantest.Files(t, withValues+"-- ours.yaml --\ntag: v2\n")
		scantest.Scan(t, manifests.Options{}).WantGap(record.GapChartValues, "gives the chart web values")
		scantest.Scan(t, manifests.Options{Values: []string{"web=ours.yaml"}}).WantNoGap()
	}
}

func TestComponentIsAGapUntilItIsAnInput(t *testing.T) {
	scantest.Files(t, `
-- apps.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec: {path: ./apps/web, components: [../backup], sourceRef: {name: flux-system}}
-- apps/web/service.yaml --
{apiVersion: v1, kind: Service, metadata: {name: web}}
-- apps/backup/kustomization.yaml --
{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [pod.yaml]}
-- apps/backup/pod.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: backup}, spec: {containers: [{image: "quay.io/acme/backup:v1"}]}}
`)
	scantest.Scan(t, manifests.Options{}).WantGap(record.GapSourceMissing, "adds the component apps/backup")

	named := scantest.Scan(t, manifests.Options{Paths: []string{".", "apps/backup"}})
	named.WantImages("quay.io/acme/backup:v1")
	named.WantNoGap()
}

func TestFolderIsAGapUntilItIsAnInput(t *testing.T) {
	scantest.Files(t, `
-- clusters/apps.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps}
spec: {path: ./apps/prod, sourceRef: {kind: GitRepository, name: flux-system}}
-- apps/prod/service.yaml --
{apiVersion: v1, kind: Service, metadata: {name: web}}
`)
	part := scantest.Scan(t, manifests.Options{Paths: []string{"clusters"}})
	part.WantGap(record.GapSourceMissing, "Kustomization apps installs the folder ./apps/prod")
	scantest.Scan(t, manifests.Options{}).WantNoGap()
}

func TestInstalledKustomizationInsideAnotherIsBuilt(t *testing.T) {
	scantest.Files(t, `
-- apps/kustomization.yaml --
resources: [web/ks.yaml]
-- apps/web/ks.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: web}
spec: {path: ./apps/web/app, sourceRef: {kind: GitRepository, name: flux-system}}
-- apps/web/app/kustomization.yaml --
resources: [pod.yaml]
-- apps/web/app/pod.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{image: "quay.io/acme/web:v1"}]}}
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("quay.io/acme/web:v1")
	result.WantNoGap()
	result.Rewrite().WantText("apps/web/app/kustomization.yaml", "newName: reg.site/m/quay.io/acme/web")
}
