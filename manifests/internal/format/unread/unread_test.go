package unread_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestFailedDownload(t *testing.T) {
	for content, what := range map[string]string{
		"version https://git-lfs.github.com/spec/v1\noid sha256:4d\nsize 5": "a Git LFS pointer",
		"\n<!DOCTYPE html>\n<html>Sign in</html>":                           "a web page",
		`<?xml version="1.0"?><Error><Code>NoSuchKey</Code></Error>`:        "a web page",
		"404: Not Found":           "a server's error message",
		`{"message": "Not Found"}`: "a server's error message",
	} {
		for _, name := range []string{"install.yaml", "shop-1.0.0.tgz", "images.txt"} {
			scantest.Files(t, "-- "+name+" --\n"+content)
			scantest.Scan(t, manifests.Options{}).WantGap(record.GapUnreadFile, name+": this is "+what)
			scantest.WantError(t, manifests.Options{Paths: []string{name}}, name+" is "+what)
		}
	}
}

func TestSentenceInPlaceOfAManifest(t *testing.T) {
	for _, content := range []string{
		"no healthy upstream",
		"upstream connect error or disconnect/reset before headers. reset reason: overflow",
		"<!-- a proxy -->\n<html></html>",
	} {
		scantest.Files(t, "-- install.yaml --\n"+content)
		scantest.Scan(t, manifests.Options{}).WantGap(record.GapUnreadFile, "and not the file itself")
	}
}

func TestEmptyListInAFolderIsAGap(t *testing.T) {
	scantest.Files(t, "-- images.txt --\n")
	scantest.Scan(t, manifests.Options{}).WantGap(record.GapUnreadFile, "images.txt: this input is empty")
}

func TestLibraryIsAGapIfItNamesAnImage(t *testing.T) {
	scantest.Files(t, `
-- app.libsonnet --
{ containers: [{ image: 'quay.io/acme/api:v3' }] }
-- app.cue --
containers: [{image: "nginx:1.27"}]
-- builders.libsonnet --
{ withImage(image): { image: image } }
`)
	if gaps := scantest.Scan(t, manifests.Options{}).Gaps; len(gaps) != 2 {
		t.Errorf("got the gaps %q", gaps)
	}
}

func TestPointerToAPictureIsNoGap(t *testing.T) {
	scantest.Files(t, "-- logo.png --\nversion https://git-lfs.github.com/spec/v1\n")
	scantest.Scan(t, manifests.Options{}).WantNoGap()
}

func TestEmptyFileIsAGapOnlyIfItIsNamed(t *testing.T) {
	scantest.Files(t, "-- rendered.yaml --\n")
	scantest.Scan(t, manifests.Options{}).WantNoGap()
	scantest.Scan(t, manifests.Options{Paths: []string{"rendered.yaml"}}).WantGap(record.GapUnreadFile, "is empty")
	piped := scantest.Scan(t, manifests.Options{Paths: []string{"-"}})
	piped.WantGap(record.GapUnreadFile, "stdin: this input is empty")
}

func TestProgramIsAGapIfItInstallsSomething(t *testing.T) {
	scantest.Files(t, `
-- dashboard.jsonnet --
{ title: 'Load', panels: [] }
-- network.tf --
resource "aws_vpc" "main" {}
-- main.jsonnet --
local stack = import 'stack.libsonnet';
{ kind: 'Pod', spec: stack.spec }
-- main.tf --
resource "helm_release" "web" {}
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantGap(record.GapUnreadFile, "main.jsonnet:1: ")
	result.WantGap(record.GapUnreadFile, "main.tf:1: ")
	if len(result.Gaps) != 2 {
		t.Errorf("got the gaps %q", result.Gaps)
	}
}

func TestInstallerThatIsNotFollowedIsAGap(t *testing.T) {
	for what, content := range map[string]string{
		"this HelmRelease": "{apiVersion: helm.fluxcd.io/v1, kind: HelmRelease, spec: {chart: {name: web}}}",
		"Helmsman":         "{namespaces: {shop: {}}, apps: {web: {chart: acme/web}}}",
	} {
		scantest.Files(t, "-- web.yaml --\n"+content)
		scantest.Scan(t, manifests.Options{}).WantGap(record.GapSourceMissing, "does not follow what "+what+" installs")
	}
}
