package list_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
)

func TestListAsPeopleSaveIt(t *testing.T) {
	scantest.Files(t, "-- images.txt --\n# ours\r\n\"quay.io/acme/api:v3\",\r\n\r\ndocker://nginx:1.27 # web\r\n")
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("docker.io/library/nginx:1.27", "quay.io/acme/api:v3")
	result.Rewrite().WantText("images.txt",
		"\"reg.site/m/quay.io/acme/api:v3\",\r\n\r\ndocker://reg.site/m/docker.io/library/nginx:1.27 # web\r\n")
}

func TestBadLineIsAnErrorWithItsPlace(t *testing.T) {
	scantest.Files(t, "-- images.txt --\nquay.io/acme/api:v3\nquay.io/acme/web: v1\n")
	scantest.WantError(t, manifests.Options{}, "images.txt:2: ")
}

func TestWordsAreAListOnlyByName(t *testing.T) {
	scantest.Files(t, "-- images --\nnginx\n-- OWNERS --\nalice\nbob\n")
	scantest.Scan(t, manifests.Options{}).WantImages("docker.io/library/nginx:latest")
}
