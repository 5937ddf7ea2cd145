package release

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/airgap-tools/airgap/internal/layer"
)

const (
	referencesPath = "release-manifests/" + referencesName
	// maxReferences is hundreds of times the file of a real release, which has some 200 members.
	maxReferences = 64 << 20
)

// findFiles returns image-references and the list of boot images, by path, if the layer has them.
func findFiles(blob io.Reader) (map[string]string, error) {
	content, err := layer.Decompress(blob)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	files := map[string]string{}
	archive := tar.NewReader(content)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		name := strings.TrimPrefix(layer.Path(header.Name), "/")
		if name != referencesPath && name != bootImagesPath {
			continue
		}
		if header.Size > maxReferences {
			return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxReferences>>20)
		}
		data, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		files[name] = string(data) // of two entries with one name, the last counts
	}
}
