package kustomize_test

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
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

func TestRemoteResourceIsRefused(t *testing.T) {
	scantest.Files(t, "-- kustomization.yaml --\nresources:\n  - https://git.invalid/acme/base\n")
	scantest.WantError(t, manifests.Options{}, "kustomization.yaml:2: https://git.invalid/acme/base is remote")
}
