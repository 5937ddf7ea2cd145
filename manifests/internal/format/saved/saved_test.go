package saved_test

import (
	"archive/tar"
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

// layout returns a folder with one artifact, which has no blobs.
func layout(name string) string {
	const manifest = `{"artifactType": "text/plain"}` + "\n"
	hash := digest.FromString(manifest)
	return fmt.Sprintf(`
-- built/oci-layout --
{"imageLayoutVersion": "1.0.0"}
-- built/index.json --
{"manifests": [{"digest": %q, "annotations": {"org.opencontainers.image.ref.name": %q}}]}
-- built/blobs/sha256/%s --
%s`, hash, name, hash.Encoded(), manifest)
}

func TestImageThatPodmanBuiltForLocalhost(t *testing.T) {
	scantest.Files(t, layout("localhost/shop:1")+`-- pod.yaml --
containers: [{name: shop, image: "localhost/shop:1"}, {name: other, image: "localhost/other:1"}]
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("localhost/shop:1")
	result.Rewrite().WantText("pod.yaml", "/localhost/shop:1")
	if len(result.Archives) != 1 || result.Archives[0] != "built" {
		t.Errorf("got the archives %q", result.Archives)
	}
}

func TestImageWithOnlyATagIsAGap(t *testing.T) {
	scantest.Files(t, layout("1.0"))
	scantest.Scan(t, manifests.Options{}).WantGap(record.GapIncompleteName, `"1.0" has no full name`)
}

func TestArchiveThatIsCutShort(t *testing.T) {
	scantest.Files(t, "-- README.md --\n")
	var start bytes.Buffer
	header := &tar.Header{Name: strings.Repeat("a", 64) + ".tar", Size: 9}
	if err := tar.NewWriter(&start).WriteHeader(header); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("app.tar", start.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	scantest.Scan(t, manifests.Options{}).WantGap(record.GapUnreadFile, "cut short")
	scantest.WantError(t, manifests.Options{Paths: []string{"app.tar"}}, "cut short")
}
