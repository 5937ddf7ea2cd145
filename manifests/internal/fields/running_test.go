package fields_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
)

const dumpedPod = `-- pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  initContainers: [{name: shop, image: "quay.io/acme/shop:stable"}]
status:
  initContainerStatuses: [{name: shop, image: "quay.io/acme/stale:1", imageID: %q}]
`

func TestDumpedPodGivesTheDigestThatRuns(t *testing.T) {
	const tagged = "quay.io/acme/shop:stable"
	hash := "sha256:" + strings.Repeat("1f", 32)
	both := []string{tagged, "quay.io/acme/shop@" + hash}
	for id, want := range map[string][]string{
		"quay.io/acme/shop@" + hash:                   both,
		"docker-pullable://quay.io/acme/shop@" + hash: both,
		"cache.corp/quay/acme/shop@" + hash:           both,
		"docker.io/library/import-2026-01-02@" + hash: {tagged},
		hash:               {tagged},
		"docker://" + hash: {tagged},
		"":                 {tagged},
	} {
		scantest.Files(t, fmt.Sprintf(dumpedPod, id))
		result := scantest.Scan(t, manifests.Options{})
		result.WantImages(want...)
		if gaps := result.Rewrite().Gaps; len(gaps) > 0 {
			t.Errorf("%s: got %v", id, gaps)
		}
	}
}
