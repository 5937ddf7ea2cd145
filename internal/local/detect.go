package local

import (
	"archive/tar"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// bundleRecord marks airgap's own bundles. They are OCI layouts too, and no inputs.
const bundleRecord = "airgap.json"

var (
	listFiles = []string{v1.ImageLayoutFile, v1.ImageIndexFile, dockerListFile, "repositories"}
	// blobName matches how any of the tools names a layer or a config.
	blobName = regexp.MustCompile(`^(?:blobs/\w+/[0-9a-f]+|` +
		`(?:sha256:)?[0-9a-f]{64}(?:\.json|\.tar|\.tar\.gz|/layer\.tar|/json|/VERSION)?)$`)
)

// IsLayout reports whether a folder is an OCI layout.
func IsLayout(dir string) bool {
	_, hasMark := folder(dir).size(v1.ImageLayoutFile)
	_, isBundle := folder(dir).size(bundleRecord)
	return hasMark && !isBundle
}

// IsArchive reports whether a file starts as an archive of images. It reads only that start, and never a pipe.
func IsArchive(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false
	}
	source, err := openStream(name)
	if err != nil {
		return false
	}
	defer source.close()
	reader := tar.NewReader(source.content())
	for {
		header, err := reader.Next()
		if err != nil {
			return false
		}
		if !tellsNothing(header) {
			return blobName.MatchString(path.Clean(header.Name))
		}
	}
}

// tellsNothing is true for an entry that any tar may start with.
func tellsNothing(header *tar.Header) bool {
	name := path.Clean(header.Name)
	isOfMacOS := strings.HasPrefix(path.Base(name), "._") || path.Base(name) == ".DS_Store"
	return header.Typeflag != tar.TypeReg || isOfMacOS || slices.Contains(listFiles, name)
}
