package zarf_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestPackage(t *testing.T) {
	server := scantest.NewServer(t)
	charts := server.Charts("charts", scantest.WebChart("web", "1.0.0"))
	agent := server.File("agent.yaml",
		"{apiVersion: v1, kind: Pod, spec: {containers: [{image: quay.io/acme/agent:7}]}}")
	scantest.Files(t, `-- zarf.yaml --
kind: ZarfPackageConfig
components:
  - images: [quay.io/acme/db:16]
    charts: [{name: shop, repoName: web, url: "`+charts+`", version: 1.0.0, valuesFiles: [values.yaml]}]
    manifests: [{name: agent, files: ["`+agent+`", pod.yaml]}]
    files:
      - {source: "https://get.example/tool", shasum: abc}
      - {source: "https://get.example/tools.tgz", shasum: abc, extractPath: tool}
  - import: {path: common}
-- values.yaml --
image: {tag: "2"}
-- pod.yaml --
{apiVersion: v1, kind: Pod, spec: {containers: [{image: "###ZARF_REGISTRY###/acme/db:16"}]}}
-- common/zarf.yaml --
apiVersion: zarf.dev/v1beta1
kind: ZarfPackageConfig
components:
  - images: [{name: quay.io/acme/api:3}]
    charts: [{name: web, helmRepository: {url: "`+charts+`", version: 1.0.0}}]
`)
	options := server.Options()
	options.Paths = []string{"zarf.yaml"}
	result := scantest.Scan(t, options)
	result.WantImages(scantest.Web, "ghcr.io/acme/web:2",
		"quay.io/acme/agent:7", "quay.io/acme/api:3", "quay.io/acme/db:16")
	result.WantAttachments(
		manifests.Attachment{Source: "https://get.example/tool", Name: "get.example/tool", SHA256: "abc"},
		manifests.Attachment{Source: "https://get.example/tools.tgz", Name: "get.example/tools.tgz"},
	)
	result.WantNoGap()
	result.Rewrite().WantNoChange()
}

func TestSourcesInGit(t *testing.T) {
	server := scantest.NewServer(t)
	url, _ := server.Commit("acme/app.git", scantest.WebChart("web", "1.0.0")+`-- base/kustomization.yaml --
resources: [pod.yaml]
-- base/pod.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{image: quay.io/acme/agent:7}]}}
`, "v1")
	scantest.Files(t, `-- zarf.yaml --
kind: ZarfPackageConfig
components:
  - charts: [{name: web, url: "`+url+`", version: v1, gitPath: web}]
    manifests: [{name: agent, kustomizations: ["`+url+`//base?ref=v1"]}]
    repos: ["`+url+`@refs/tags/v1", "`+url+`@absent"]
`)
	result := scantest.Scan(t, server.Options())
	result.WantImages(scantest.Web, "quay.io/acme/agent:7")
	result.WantGap(record.GapSourceMissing, "@absent is not carried")
	if len(result.Gaps) != 1 {
		t.Errorf("got the gaps %q", result.Gaps)
	}
}

func TestWhatZarfFillsInIsAGap(t *testing.T) {
	scantest.Files(t, `-- zarf.yaml --
kind: ZarfPackageConfig
components: [{images: ["nginx:###ZARF_PKG_TMPL_TAG###"]}, {import: {url: "oci://ghcr.io/acme/package:1"}}]
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantGap(record.GapPlaceholder, "ZARF_PKG_TMPL_TAG")
	result.WantGap(record.GapUnsupported, "oci://ghcr.io/acme/package:1")
}
