package flux_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const shop = `
-- apps/shop/kustomization.yaml --
resources: [pod.yaml]
-- apps/shop/pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  containers:
    - {name: shop, image: "ghcr.io/acme/shop:1.0.0"}
`

// kustomization returns a Flux Kustomization of the checkout, whose spec has further lines.
func kustomization(file, path, spec string) string {
	return `
-- ` + file + ` --
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: "` + strings.ReplaceAll(path, "/", "-") + `", namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ` + path + "\n" + spec
}

func TestOverrideStillAppliesAfterARewrite(t *testing.T) {
	rewritten := scantest.NewPlatform(t).Scan(shop + kustomization("clusters/a/apps.yaml", "apps/shop", `
  images: [{name: ghcr.io/acme/shop, newTag: 2.0.0}]
`)).Cross("ghcr.io/acme/shop:2.0.0")
	rewritten.WantText("clusters/a/apps.yaml", "newName: reg.site/m/ghcr.io/acme/shop")
	rewritten.WantText("apps/shop/pod.yaml", `"ghcr.io/acme/shop:1.0.0"`)
	rewritten.WantNote("is this checkout, and is left as it is")
}

func TestEachClusterBuildsTheSharedFolderInItsOwnWay(t *testing.T) {
	scantest.NewPlatform(t).Scan(shop+
		kustomization("clusters/a/apps.yaml", "apps/shop", "  images: [{name: ghcr.io/acme/shop, newTag: 2.0.0}]\n")+
		kustomization("clusters/b/apps.yaml", "apps/shop", ""),
	).Cross("ghcr.io/acme/shop:1.0.0", "ghcr.io/acme/shop:2.0.0")
}

func TestVariablesAreFilledInAndKept(t *testing.T) {
	rewritten := scantest.NewPlatform(t).Scan(kustomization("clusters/a/apps.yaml", "apps", `
  postBuild:
    substitute: {TAG: 3.0.0}
    substituteFrom: [{kind: ConfigMap, name: settings}]
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {TAG: 2.0.0, NAME: shop}}
-- apps/pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  containers:
    - {name: shop, image: "ghcr.io/acme/${NAME}:${TAG}"}
    - {name: cache, image: "quay.io/acme/cache:${CACHE:=7.0.0}"}
`)).Cross("ghcr.io/acme/shop:3.0.0", "quay.io/acme/cache:7.0.0")
	rewritten.WantText("apps/pod.yaml", "reg.site/m/ghcr.io/acme/${NAME}:${TAG}")
}

func TestVariableThatOnlyTheClusterHasIsAGapIfItMayChangeAnImage(t *testing.T) {
	files := kustomization("clusters/a/apps.yaml", "apps", `
  postBuild: {substituteFrom: [{kind: Secret, name: settings}]}
-- apps/pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  hostname: shop.${DOMAIN}
  containers: [{name: shop, image: "ghcr.io/acme/shop:TAG"}]
`)
	scantest.NewPlatform(t).Scan(strings.Replace(files, "TAG", "1.0.0", 1)).WantNoGap()
	result := scantest.NewPlatform(t).Scan(strings.Replace(files, "TAG", "${TAG:=1.0.0}", 1))
	result.WantImages()
	result.WantGap(record.GapPlaceholder, "no file decides the variable TAG")
}

func TestPatchOfAReleaseIsEditedWhereItIsWritten(t *testing.T) {
	rewritten := scantest.NewPlatform(t).Scan(kustomization("clusters/a/apps.yaml", "apps/prod", "") +
		strings.ReplaceAll(repository+release("1.0.0", ""), "\n-- ", "\n-- apps/base/") + `
-- apps/base/kustomization.yaml --
resources: [sources.yaml, web.yaml]
-- apps/prod/kustomization.yaml --
resources: [../base]
patches: [{path: values.yaml}]
-- apps/prod/values.yaml --
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: apps}
spec:
  chart: {spec: {version: 2.0.0}}
  values:
    image: {repository: ghcr.io/acme/fork}
`).Cross("ghcr.io/acme/fork:2.0.0")
	rewritten.WantText("apps/prod/values.yaml", "{repository: reg.site/m/ghcr.io/acme/fork}")
	rewritten.WantText("apps/base/sources.yaml", "type: oci")
}

func TestRemoteRepositoryIsBuiltAndRepointed(t *testing.T) {
	p := scantest.NewPlatform(t)
	url, _ := p.Commit("acme/shop.git", shop, "v1.0.0")
	files := strings.Replace(kustomization("apps.yaml", "apps/shop", `
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: shop, namespace: flux-system}
spec: {url: "`+url+`", ref: {semver: 1.x}}
`), "name: flux-system}", "name: shop}", 1)
	result := p.Scan(files)
	result.Rewrite().WantGap(record.GapNotRepointed, "give --git-server")
	rewritten := result.Cross("ghcr.io/acme/shop:1.0.0")
	rewritten.WantText("apps.yaml", `url: "`+scantest.GitServer)
	rewritten.WantText("apps.yaml", "newName: reg.site/m/ghcr.io/acme/shop")
}

func TestArtifactGeneratorsFilesAreEditedWhereTheyComeFrom(t *testing.T) {
	files := strings.Replace(kustomization("clusters/a/apps.yaml", "shop", `
---
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata: {name: all, namespace: flux-system}
spec:
  sources: [{alias: repo, kind: GitRepository, name: flux-system}]
  artifacts: [{name: apps, copy: [{from: "@repo/apps/**", to: "@artifact/"}]}]
`), "{kind: GitRepository, name: flux-system}", "{kind: ExternalArtifact, name: apps}", 1)
	rewritten := scantest.NewPlatform(t).Scan(files + shop).Cross("ghcr.io/acme/shop:1.0.0")
	rewritten.WantText("apps/shop/kustomization.yaml", "newName: reg.site/m/ghcr.io/acme/shop")
}

func TestBootstrapThatInstallsItselfEnds(t *testing.T) {
	scantest.NewPlatform(t).Scan(shop +
		kustomization("clusters/a/flux-system/sync.yaml", "clusters/a", "") +
		kustomization("clusters/a/apps.yaml", "apps/shop", ""),
	).Cross("ghcr.io/acme/shop:1.0.0")
}

func TestNothingOutsideTheCheckoutIsRead(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "pod.yaml")
	if err := os.WriteFile(outside, []byte("{apiVersion: v1, kind: Pod, metadata: {name: a}}"), 0o644); err != nil {
		t.Fatal(err)
	}
	p := scantest.NewPlatform(t)
	p.Scan(kustomization("apps.yaml", "../..", "")).WantGap(record.GapSourceMissing, "leads out of its repository")
	p.Scan(kustomization("apps.yaml", "apps", "")+"-- apps/kustomization.yaml --\nresources: ["+outside+"]\n").
		WantGap(record.GapSourceMissing, "which is outside its repository")
}

func TestComponentThatMayBeMissing(t *testing.T) {
	scantest.NewPlatform(t).Scan(shop + kustomization("apps.yaml", "apps/shop", `
  components: [../absent, ../newer]
  ignoreMissingComponents: true
-- apps/newer/kustomization.yaml --
{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, images: [{name: ghcr.io/acme/shop, newTag: 2.0.0}]}
`)).Cross("ghcr.io/acme/shop:2.0.0")
}
