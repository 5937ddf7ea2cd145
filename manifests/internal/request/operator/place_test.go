package operator_test

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestRewrite(t *testing.T) {
	for name, test := range map[string]struct {
		documents []string
		optional  bool
		want      string
	}{
		"a flag": {
			documents: []string{deployment("quay.io/jetstack/cert-manager-controller:v1.16.2", "args: [--v=2]")},
			want:      "--acme-http01-solver-image=reg.site/m/quay.io/jetstack/cert-manager-acmesolver:v1.16.2",
		},
		"a field": {
			documents: []string{deployment(cnpg), cluster},
			want:      "imageName: reg.site/m/" + postgres,
		},
		"a container of the resource": {
			documents: []string{deployment(cnpg), resource("postgresql.cnpg.io/v1", "Pooler", "\n  instances: 1")},
			want:      "- name: pgbouncer\n          image: reg.site/m/" + bouncer,
		},
		"a variable": {
			documents: []string{deployment(cnpg)},
			optional:  true,
			want:      "- name: POSTGRES_IMAGE_NAME\n              value: reg.site/m/" + postgres,
		},
		"variables for repositories": {
			documents: []string{deployment(victoria)},
			optional:  true,
			want:      "value: reg.site/m/docker.io/victoriametrics/vmagent\n",
		},
		"a registry": {
			documents: []string{
				deployment(tigera),
				resource("operator.tigera.io/v1", "Installation", "\n  variant: Calico"),
			},
			optional: true,
			want:     "registry: reg.site/m/docker.io/\n",
		},
		"a prefix": {
			documents: []string{
				deployment("ghcr.io/controlplaneio-fluxcd/flux-operator:v0.58.1"),
				resource("fluxcd.controlplane.io/v1", "FluxInstance",
					"\n  distribution:\n    version: 2.x\n    registry: ghcr.io/fluxcd"),
			},
			want: "registry: reg.site/m/ghcr.io/fluxcd\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			rewritten := scan(t, manifests.Options{Optional: test.optional}, test.documents...).Rewrite()
			rewritten.WantText("in.yaml", test.want)
		})
	}
}

func TestRewriteSetsNoVariableThatTheReleaseIgnores(t *testing.T) {
	rewritten := scan(t, manifests.Options{Optional: true}, deployment(cnpg)).Rewrite()
	rewritten.WantGap(record.GapNotRepointed, "CloudNativePG pulls "+bouncer+", and the inputs have no setting")
}

func TestRewriteWhereOneValueCannotSpellTheNames(t *testing.T) {
	result := scan(t, manifests.Options{}, deployment(tigera), resource("operator.tigera.io/v1", "Installation", "{}"))
	plan := result.Plan()
	for finding, target := range plan.Targets {
		target.Path = strings.ReplaceAll(target.Path, "/", "-")
		plan.Targets[finding] = target
	}
	rewritten := result.RewriteWith(plan)
	rewritten.WantGap(record.GapNotRepointed, "no one value of spec.registry gives docker.io/calico/node")
}

func TestRewriteOfKustomization(t *testing.T) {
	for input, file := range map[string]string{".": "base/operator.yaml", "site": "site/kustomization.yaml"} {
		t.Run(input, func(t *testing.T) {
			scantest.Files(t, `
-- site/kustomization.yaml --
resources: [../base]
-- base/kustomization.yaml --
resources: [operator.yaml]
-- base/operator.yaml --
`+deployment("quay.io/jetstack/cert-manager-controller:v1.16.2"))
			rewritten := scantest.Scan(t, manifests.Options{Paths: []string{input}}).Rewrite()
			rewritten.WantText(file, "--acme-http01-solver-image=reg.site/m/quay.io/jetstack/cert-manager-acmesolver")
			if len(rewritten.Gaps) > 0 {
				t.Errorf("got the gaps %q", rewritten.Gaps)
			}
		})
	}
}
