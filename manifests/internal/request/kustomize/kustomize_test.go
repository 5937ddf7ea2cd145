package kustomize_test

import (
	"os"
	"path/filepath"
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

func TestPluginIsLeftOutAndTheRestIsBuilt(t *testing.T) {
	scantest.Files(t, baseAndOverlay+`
-- kustomization.yaml --
resources: [prod]
generators: [secrets.yaml]
-- secrets.yaml --
{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: secrets}, files: [secret.enc.yaml]}
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("quay.io/acme/agent:v1", "quay.io/acme/api:v3")
	result.WantGap(record.GapSourceMissing, "kustomization.yaml:2: the kustomization is built without the plugin ksops")
}

func TestBrokenKustomizationIsAGapOnlyBesideInstallers(t *testing.T) {
	const broken = "-- old/kustomization.yaml --\nresources: [gone.yaml]\n"
	scantest.Files(t, baseAndOverlay+broken)
	scantest.WantError(t, manifests.Options{}, "old/kustomization.yaml does not build")

	for path, gap := range map[string]string{
		"prod": "old/kustomization.yaml: no images are listed",
		"old":  "the images of Application shop are not listed",
	} {
		result := scantest.NewPlatform(t).Scan(baseAndOverlay + broken + `
-- shop.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec: {source: {repoURL: "$ORIGIN", path: ` + path + `}}
`)
		result.WantImages("quay.io/acme/agent:v1", "quay.io/acme/api:v3")
		result.WantGap(record.GapSourceMissing, gap)
		result.WantGap(record.GapSourceMissing, "lstat old/gone.yaml")
		if len(result.Gaps) != 1 {
			t.Errorf("got the gaps %q", result.Gaps)
		}
	}
}

func TestDeprecatedFieldsApplyInSilence(t *testing.T) {
	scantest.Files(t, `
-- kustomization.yaml --
resources: [pods.yaml]
commonLabels: {team: shop}
patchesStrategicMerge:
  - remove.yaml
  - '{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: "quay.io/acme/a:v2"}]}}'
patches:
  - patch: '- {op: add, path: /spec/initContainers, value: [{name: i, image: "quay.io/acme/init:v1"}]}'
    target: {name: a}
-- pods.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: "quay.io/acme/a:v1"}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: b}, spec: {containers: [{name: b, image: "quay.io/acme/b:v1"}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: c}, spec: {containers: [{name: c, image: "quay.io/acme/c:v1"}]}}
-- remove.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: b}, $patch: delete}
---
{apiVersion: v1, kind: Pod, metadata: {name: c}, $patch: delete}
`)
	printed, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer printed.Close()
	defer func(original *os.File) { os.Stderr = original }(os.Stderr)
	os.Stderr = printed

	scantest.Scan(t, manifests.Options{}).WantImages("quay.io/acme/a:v2", "quay.io/acme/init:v1")
	if text, _ := os.ReadFile(printed.Name()); len(text) > 0 {
		t.Errorf("Kustomize has printed %s", text)
	}
}
