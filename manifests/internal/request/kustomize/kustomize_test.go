package kustomize_test

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const baseAndOverlay = `
-- base/kustomization.yaml --
resources: [api.yaml]
-- base/api.yaml --
apiVersion: v1
kind: Pod
metadata: {name: api}
spec:
  containers:
    - name: api
      image: quay.io/acme/api:placeholder
      env: [{name: AGENT_IMAGE, value: "quay.io/acme/agent:v1"}]
-- prod/kustomization.yaml --
resources: [../base]
images:
  - {name: quay.io/acme/api, newTag: v3}
`

func TestBaseCountsOnlyAsPartOfItsOverlay(t *testing.T) {
	scantest.Files(t, baseAndOverlay)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("quay.io/acme/agent:v1", "quay.io/acme/api:v3")
	result.WantNote("base counts only as a part of prod")
}

func TestOriginIsTheFileThatSpellsTheImage(t *testing.T) {
	scantest.Files(t, baseAndOverlay)
	agent := scantest.Scan(t, manifests.Options{}).Needs()[0]
	if origin := agent.Origins[0]; origin.File != "base/api.yaml" || origin.Line != 8 {
		t.Errorf("the origin is %s", origin)
	}
}

func TestRewriteEditsTheFilesAmongTheInputs(t *testing.T) {
	scantest.Files(t, baseAndOverlay)
	rewritten := scantest.Scan(t, manifests.Options{}).Rewrite()
	rewritten.WantText("prod/kustomization.yaml", "{newName: reg.site/m/quay.io/acme/api, name: quay.io/acme/api,")
	rewritten.WantText("base/api.yaml", "reg.site/m/quay.io/acme/agent:v1")
	rewritten.WantText("base/api.yaml", "image: quay.io/acme/api:placeholder")
}

func TestRewritePatchesABaseOutsideTheInputs(t *testing.T) {
	scantest.Files(t, baseAndOverlay)
	rewritten := scantest.Scan(t, manifests.Options{Paths: []string{"prod"}}).Rewrite()
	rewritten.WantText("prod/kustomization.yaml", "path: /spec/containers/0/env/0/value")
	rewritten.WantText("base/api.yaml", `value: "quay.io/acme/agent:v1"`)
}

func TestRewriteRefusesABaseThatAnOverlayMatchesByName(t *testing.T) {
	scantest.Files(t, baseAndOverlay)
	result := scantest.Scan(t, manifests.Options{Paths: []string{"base"}})
	_, err := result.Repoint(t.Context(), result.Plan())
	if err == nil || !strings.Contains(err.Error(), "would stop applying") {
		t.Errorf("got the error %v", err)
	}
}

func TestOutputIsReadByTheOtherFormats(t *testing.T) {
	scantest.Files(t, `
-- kustomization.yaml --
resources: [set.yaml]
-- set.yaml --
apiVersion: mirror.openshift.io/v2alpha1
kind: ImageSetConfiguration
metadata: {name: site}
mirror:
  additionalImages: [{name: "quay.io/acme/api:v3"}, {name: "quay.io/acme/debug:v1"}]
  blockedImages: [{name: debug}]
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("quay.io/acme/api:v3")
	result.Rewrite().WantNote("is left as it is, since it says what to mirror")
}

func TestRemoteResourceIsAGapAndTheRestIsBuilt(t *testing.T) {
	scantest.Files(t, baseAndOverlay+`
-- kustomization.yaml --
resources:
  - https://user:secret@git.invalid/acme/base
  - prod
helmCharts:
  - {name: redis, repo: "https://charts.invalid"}
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("quay.io/acme/agent:v1", "quay.io/acme/api:v3")
	result.WantGap(record.GapSourceMissing, ":2: cannot fetch the Git repository https://git.invalid/acme/base")
	result.WantGap(record.GapSourceMissing, "kustomization.yaml:5: the chart redis is not rendered")
	result.Rewrite().WantText("kustomization.yaml", "newName: reg.site/m/quay.io/acme/api")
}

func TestUnusedFileIsAGapOnlyIfItCallsForAnImage(t *testing.T) {
	scantest.Files(t, baseAndOverlay+`
-- prod/service.yaml --
{apiVersion: v1, kind: Service, metadata: {name: api}}
-- prod/extra/job.yaml --
kind: Pod
spec: {containers: [{name: once, image: "quay.io/acme/once:v1"}]}
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantGap(record.GapUnusedFile, "prod/extra/job.yaml: no kustomization uses this")
	if len(result.Gaps) != 1 {
		t.Errorf("got the gaps %q", result.Gaps)
	}
	scantest.Scan(t, manifests.Options{Paths: []string{".", "prod/extra"}}).WantNoGap()
	scantest.Scan(t, manifests.Options{Skip: []string{"extra"}}).WantNoGap()
}

func TestKustomizationsThatIncludeEachOtherAreAnError(t *testing.T) {
	scantest.Files(t, `
-- a/kustomization.yaml --
resources: [../b]
-- b/kustomization.yaml --
resources: [../c]
-- c/kustomization.yaml --
components: [../d]
-- d/kustomization.yaml --
{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [../a]}
`)
	scantest.WantError(t, manifests.Options{}, "cycle detected")
}

func TestBaseOfAnUnusedComponentIsListed(t *testing.T) {
	scantest.Files(t, baseAndOverlay+`
-- option/kustomization.yaml --
{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [../prod]}
`)
	scantest.Scan(t, manifests.Options{}).WantImages("quay.io/acme/agent:v1", "quay.io/acme/api:v3")
}
