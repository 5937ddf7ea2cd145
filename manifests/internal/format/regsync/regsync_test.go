package regsync_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestSteps(t *testing.T) {
	scantest.Files(t, `-- regsync.yml --
sync:
  - {type: image, source: "busybox:1.36", target: "reg.example/busybox:1.36"}
  - {type: repository, source: quay.io/acme/a, tags: {allow: ['1\.2.*'], deny: ['.*-alpine']}}
  - {type: repository, source: quay.io/acme/b, tagSets: [{semverRange: ['>1.2 <2']}, {allow: [latest]}]}
  - {type: registry, source: registry.example}
`)
	result := scantest.Scan(t, scantest.WithTags("1.2.0", "1.2.1-alpine", "11.2.0", "latest"))
	result.WantImages("docker.io/library/busybox:1.36", "quay.io/acme/a:1.2.0", "quay.io/acme/b:1.2.1-alpine",
		"quay.io/acme/b:latest")
	result.WantGap(record.GapUnsupported, "the repositories of registry.example")
	result.Rewrite().WantNoChange()
}

func TestBadPatternIsAnError(t *testing.T) {
	scantest.Files(t, "-- regsync.yml --\nsync: [{type: repository, source: alpine, tags: {deny: ['[']}}]")
	scantest.WantError(t, manifests.Options{}, "regsync.yml:1: ")
}
