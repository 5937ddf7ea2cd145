package release

import (
	"fmt"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	bootImagesPath = "release-manifests/0000_50_installer_coreos-bootimages.yaml"
	kubeVirtMember = "kubevirt-boot-image"
)

// kubeVirtImages returns the CoreOS disk images that hosted control planes on KubeVirt boot from. They are
// no members: the payload names them in the stream metadata within a ConfigMap.
func kubeVirtImages(configMap, architecture string) ([]member, error) {
	var images []member
	roots, _ := yamldoc.Parse(configMap) // one that does not parse names no image, which the caller reports
	for _, root := range roots {
		streams, _ := yamldoc.Parse(root.Text("data", "stream"))
		for _, stream := range streams {
			name := stream.Text("architectures", architecture, "images", "kubevirt", "digest-ref")
			if name == "" {
				continue
			}
			image, err := ref.Parse(name)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", bootImagesPath, err)
			}
			images = append(images, member{name: kubeVirtMember, image: image})
		}
	}
	return images, nil
}
