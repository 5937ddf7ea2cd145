package imageset_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const header = "-- imageset.yaml --\napiVersion: mirror.openshift.io/v2alpha1\nkind: ImageSetConfiguration\nmirror:\n"

func TestBlockedImagesApplyToEveryInput(t *testing.T) {
	scantest.Files(t, header+`
  additionalImages: [{name: "docker://quay.io/acme/api:v3"}, {name: "quay.io/acme/debug:v1"}]
  blockedImages: [{name: debug}]
`)
	result := scantest.Scan(t, manifests.Options{Paths: []string{"."}, Images: []string{"quay.io/other/debugger:v1"}})
	result.WantImages("quay.io/acme/api:v3")
	result.WantNote("leaves out quay.io/other/debugger:v1")
}

func TestLocalChartIsRendered(t *testing.T) {
	scantest.Files(t, header+`
  helm: {local: [{name: shop, path: shop}]}
-- shop/Chart.yaml --
{apiVersion: v2, name: shop, version: 1.0.0}
-- shop/templates/pod.yaml --
kind: Pod
spec: {containers: [{name: web, image: "quay.io/acme/shop:v1"}]}
`)
	scantest.Scan(t, manifests.Options{Paths: []string{"imageset.yaml"}}).WantImages("quay.io/acme/shop:v1")
}

func TestMisspeltKeyIsNotPassedOver(t *testing.T) {
	scantest.Files(t, header+"  additionalImage: [{name: quay.io/acme/api:v3}]\n")
	const problem = "imageset.yaml:4: mirror.additionalImage is not a field that airgap knows"
	scantest.Scan(t, manifests.Options{}).WantGap(record.GapUnsupported, problem)
}
