package quadlet_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestUnits(t *testing.T) {
	scantest.Files(t, `-- web.container --
[Unit]
Description=Image=quay.io/acme/prose:1
[Container]
#Image=quay.io/acme/old:1
Image=db.image
Mount=type=image,source=quay.io/acme/data:1,destination=/data
-- db.image --
[Image]
Image=quay.io/acme/db:16
-- job@.container --
[Container]
Image=quay.io/acme/job:%i
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("quay.io/acme/data:1", "quay.io/acme/db:16")
	result.WantGap(record.GapPlaceholder, "job@.container:2")
	result.Rewrite().WantText("db.image", "Image=reg.site/m/quay.io/acme/db:16\n")
}
