package operator_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

// chartWith returns a chart in the folder "chart", with one template.
func chartWith(values, template string) string {
	return `
-- chart/Chart.yaml --
{apiVersion: v2, name: chart, version: 1.0.0}
-- chart/values.yaml --
` + values + `
-- chart/templates/all.yaml --
` + template + "\n"
}

const (
	certManager = "quay.io/jetstack/cert-manager-controller:v1.16.2"
	fromValues  = "{{ .Values.image }}"
)

func TestRewriteOfChart(t *testing.T) {
	for name, test := range map[string]struct{ values, template, want string }{
		"a list of flags": {
			values:   "{image: " + certManager + ", extraArgs: [--v=2]}",
			template: deployment(fromValues, "args: {{ toJson .Values.extraArgs }}"),
			want:     "- --v=2\n- --acme-http01-solver-image=reg.site/m/quay.io/jetstack/cert-manager-acmesolver",
		},
		"a value of its own": {
			values: "{image: " + certManager + ", solverImage: ''}",
			template: deployment(fromValues,
				"args: [{{ with .Values.solverImage }}'--acme-http01-solver-image={{ . }}'{{ end }}]"),
			want: "solverImage: reg.site/m/quay.io/jetstack/cert-manager-acmesolver:v1.16.2",
		},
		"a list of variables": {
			values:   "{image: " + victoria + ", manager: {env: []}}",
			template: deployment(fromValues, "env: {{ toJson .Values.manager.env }}"),
			want:     "- name: VM_VMALERTDEFAULT_IMAGE\n    value: reg.site/m/docker.io/victoriametrics/vmalert\n",
		},
		"a field of a resource": {
			values: "{image: " + tigera + ", installation: {variant: Calico}}",
			template: deployment(fromValues) + "---\n" +
				resource("operator.tigera.io/v1", "Installation", "{{ toJson .Values.installation }}"),
			want: "installation:\n  registry: reg.site/m/docker.io/\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			scantest.Files(t, chartWith(test.values, test.template))
			rewritten := scantest.Scan(t, manifests.Options{Paths: []string{"chart"}, Optional: true}).Rewrite()
			rewritten.WantText("chart/airgap-values.yaml", test.want)
			if len(rewritten.Gaps) > 0 {
				t.Errorf("got the gaps %q", rewritten.Gaps)
			}
		})
	}
}

func TestRewriteOfChartWithNoValueForTheSetting(t *testing.T) {
	scantest.Files(t, chartWith("image: "+certManager, deployment(fromValues)))
	rewritten := scantest.Scan(t, manifests.Options{Paths: []string{"chart"}}).Rewrite()
	rewritten.WantGap(record.GapNotRepointed, "no value of the chart moves quay.io/jetstack/cert-manager-acmesolver")
}

func TestRewriteOfHelmRelease(t *testing.T) {
	const release = `
-- clusters/site/release.yaml --
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {url: "ssh://git@git.invalid/site.git"}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: certs, namespace: flux-system}
spec:
  chart:
    spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}
`
	for want, args := range map[string]string{
		"extraArgs:":     "args: {{ toJson .Values.extraArgs }}",
		"postRenderers:": "args: [--v=2]",
	} {
		t.Run(want, func(t *testing.T) {
			chart := chartWith("{image: "+certManager+", extraArgs: []}", deployment(fromValues, args))
			scantest.Files(t, chart+release)
			result := scantest.Scan(t, manifests.Options{})
			rewritten := result.RewriteWith(manifests.Plan{Targets: result.Plan().Targets})
			rewritten.WantText("clusters/site/release.yaml", want)
			rewritten.WantText("clusters/site/release.yaml", "--acme-http01-solver-image=reg.site/m/quay.io/jetstack")
			if len(rewritten.Gaps) > 0 {
				t.Errorf("got the gaps %q", rewritten.Gaps)
			}
		})
	}
}

func TestRewriteOfChartKeepsARegistryFromMisleadingTheOperator(t *testing.T) {
	const trident = `{{ .Values.imageRegistry | default "docker.io/netapp" }}/trident-operator:26.06.0`
	template := deployment(trident) + "---\n" +
		resource("trident.netapp.io/v1", "TridentOrchestrator", "{imageRegistry: '{{ .Values.imageRegistry }}'}")
	scantest.Files(t, chartWith("imageRegistry: ''", template))
	rewritten := scantest.Scan(t, manifests.Options{Paths: []string{"chart"}}).Rewrite()
	rewritten.WantText("chart/airgap-values.yaml", "{}")
	rewritten.WantGap(record.GapNotRepointed, "no value of the chart moves docker.io/netapp/trident-operator")
}
