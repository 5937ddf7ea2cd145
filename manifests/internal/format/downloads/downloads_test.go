package downloads_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
)

func TestKubespraysLists(t *testing.T) {
	scantest.Files(t, "-- files.list --\n# programs\r\nhttps://dl.example/amd64/kubelet\r\n\r\n"+
		"https://dl.example/../a%2Bb\n"+
		"-- images.list --\nregistry.k8s.io/pause:3.10\n-- links.txt --\nhttps://docs.example/\n")
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("registry.k8s.io/pause:3.10")
	result.WantAttachments(
		manifests.Attachment{Source: "https://dl.example/amd64/kubelet", Name: "dl.example/amd64/kubelet"},
		manifests.Attachment{Source: "https://dl.example/../a%2Bb", Name: "dl.example/a+b"},
	)
	result.Rewrite().WantNoChange()
}

func TestOtherLineIsAnError(t *testing.T) {
	scantest.Files(t, "-- files.list --\nhttps://dl.example/a\n{{ files_repo }}/b\n")
	scantest.WantError(t, manifests.Options{}, "files.list:2: this line is not a URL")
}
