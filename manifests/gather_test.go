package manifests_test

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const otherPod = "kind: Pod\nspec: {containers: [{name: a, image: 'quay.io/acme/other:1'}]}\n"

func TestWhatIsPlainlyNoInputIsSkipped(t *testing.T) {
	archive := "-- tsconfig.json --\n{\"strict\": true,}\n"
	archive += "-- deploy --\n#!/bin/sh\ncat <<END\n" + otherPod + "END\n"
	for _, name := range []string{
		".github/workflows/ci.yml", ".vscode/settings.json", "node_modules/x/pod.yaml", ".gitlab-ci.yml",
		"._pod.yaml", "pod.yaml~", ".pod.yaml.swp", "theme.css", "main.go", "README.md",
	} {
		archive += "-- " + name + " --\n" + otherPod
	}
	scantest.Files(t, archive)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages()
	result.WantNoGap()
	scantest.Scan(t, manifests.Options{Paths: []string{".", ".github"}}).WantImages("quay.io/acme/other:1")
}

func TestLargeFileIsJudgedByItsStart(t *testing.T) {
	const lines = 200_000
	dump := strings.Repeat("INSERT INTO image: kind: paid;\n", lines)
	manifest := "apiVersion: v1\n" + strings.Repeat("# a comment that takes up room\n", lines) + otherPod
	scantest.Files(t, "-- backup --\n"+dump+"-- orders.json --\n"+dump+"-- all --\n"+manifest)
	scantest.Scan(t, manifests.Options{}).WantImages("quay.io/acme/other:1")
}

func TestFilesOfSeveralFoldersAreToldApart(t *testing.T) {
	scantest.Files(t, "-- o/a/pod.yaml --\n"+otherPod+"-- o/b/pod.yaml --\n"+otherPod)
	for _, paths := range [][]string{{"o/a", "o/b"}, {"o/a/pod.yaml", "o/b/pod.yaml"}, {"o"}} {
		origins := scantest.Scan(t, manifests.Options{Paths: paths}).Needs()[0].Origins
		if origins[0].File != "a/pod.yaml" || origins[1].File != "b/pod.yaml" {
			t.Errorf("%s: got the origins %+v", paths, origins)
		}
	}
}

func TestGapIsClosedByTheImagesThatItsFixAsksFor(t *testing.T) {
	scantest.Files(t, `
-- operator.yaml --
apiVersion: mongodbcommunity.mongodb.com/v1
kind: MongoDBCommunity
spec: {version: 7.0.5}
`)
	with := func(image string) scantest.Result {
		return scantest.Scan(t, manifests.Options{Paths: []string{"."}, Images: []string{image}})
	}
	with("mongo:6.0.1").WantGap(record.GapOperatorImages, "a tag made from 7.0.5")
	with("mongo:7.0.5").WantNoGap()
}
