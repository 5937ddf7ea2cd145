package hauler_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const header = "---\napiVersion: content.hauler.cattle.io/v1\n"

func TestManifest(t *testing.T) {
	server := scantest.NewServer(t)
	charts := server.Charts("charts", scantest.WebChart("web", "1.0.0"))
	scantest.Files(t, "-- hauler.yaml --\n"+header+`kind: Images
metadata: {annotations: {hauler.dev/registry: mirror.example}}
spec: {images: [{name: "acme/db:16", platform: linux/amd64}, {name: "quay.io/acme/api:3"}]}
`+header+`kind: Charts
spec: {charts: [{name: web, repoURL: "`+charts+`", valuesFiles: [web.yaml]}]}
`+header+`kind: Files
spec: {files: [{path: "https://get.example:8443/v1/tool?arch=amd64"}, {path: web.yaml}]}
-- web.yaml --
image: {tag: "2"}
`)
	result := scantest.Scan(t, server.Options())
	result.WantImages("ghcr.io/acme/web:2", "mirror.example/acme/db:16", "quay.io/acme/api:3")
	result.WantAttachments(
		manifests.Attachment{Source: "https://get.example:8443/v1/tool?arch=amd64", Name: "get.example_8443/v1/tool"},
		manifests.Attachment{Source: "web.yaml", Name: "web.yaml"},
	)
	result.WantNoGap()
	result.Rewrite().WantNoChange()
}

func TestFileOutsideTheInputsIsNotCarried(t *testing.T) {
	scantest.Files(t, "-- private --\n-- lists/hauler.yaml --\n"+header+
		"kind: Files\nspec: {files: [{path: ../private}]}")
	t.Chdir("lists")
	result := scantest.Scan(t, manifests.Options{})
	result.WantAttachments()
	result.WantGap(record.GapSourceMissing, "../private is outside")
}
