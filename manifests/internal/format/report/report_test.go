package report_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
)

func TestReportIsNoInputUnlessItIsNamed(t *testing.T) {
	scantest.Files(t, `
-- scan.json --
{"gaps": [], "images": [{"ref": "quay.io/acme/old:1", "origins": []}]}
-- inspect.json --
{"format": 1, "images": [{"ref": "quay.io/acme/old:2"}]}
-- crossing.cdx.json --
{"bomFormat": "CycloneDX", "components": [{"name": "quay.io/acme/old:3"}]}
-- images.csv --
kind,name,digest,size,platforms,source,reason
image,quay.io/acme/old:4,,,,,
-- settings.json --
{"images": [{"ref": "quay.io/acme/new:1"}]}
`)
	scantest.Scan(t, manifests.Options{}).WantImages("quay.io/acme/new:1")
	scantest.Scan(t, manifests.Options{Paths: []string{"scan.json"}}).WantImages("quay.io/acme/old:1")
}
