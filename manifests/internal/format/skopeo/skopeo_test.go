package skopeo_test

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestTagsAreThoseThatSkopeoTakes(t *testing.T) {
	signature := "sha256-" + strings.Repeat("5a", 32) + ".sig"
	scantest.Files(t, `-- sync.yaml --
quay.io:
  images: {acme/all: [], acme/some: [1.10]}
  images-by-tag-regex: {acme/pattern: -rc, acme/none: ^none$}
  images-by-semver: {acme/range: ">= 1.10"}
`)
	result := scantest.Scan(t, scantest.WithTags("v1.11.2", "1.12.0-rc.1", signature))
	result.WantImages("quay.io/acme/all:1.12.0-rc.1", "quay.io/acme/all:v1.11.2", "quay.io/acme/pattern:1.12.0-rc.1",
		"quay.io/acme/range:v1.11.2", "quay.io/acme/some:1.10")
	result.WantGap(record.GapIncompleteName, "no tag of quay.io/acme/none")
	result.Rewrite().WantNoChange()
}

func TestLockHoldsTheTags(t *testing.T) {
	scantest.Files(t, "-- sync.yaml --\nquay.io: {images: {acme/web: []}}")
	scantest.Scan(t, manifests.Options{}).WantGap(record.GapSourceMissing, "the tags of quay.io/acme/web")

	later := scantest.WithTags("1", "2")
	later.Locked = scantest.Scan(t, scantest.WithTags("1")).Resolved()
	scantest.Scan(t, later).WantImages("quay.io/acme/web:1")
}

func TestMindthegapsCharts(t *testing.T) {
	server := scantest.NewServer(t)
	url := server.Charts("charts", scantest.WebChart("web", "1.0.0"))
	scantest.Files(t, "-- charts.yaml --\nrepositories: {acme: {repoURL: '"+url+"', charts: {web: [1.0.0]}}}")
	scantest.Scan(t, server.Options()).WantImages(scantest.Web)
}
