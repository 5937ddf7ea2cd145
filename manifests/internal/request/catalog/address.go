package catalog

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/local"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Address is where an image is read from: a registry, or an OCI layout on disk.
type Address struct {
	// Image has at most a tag, if Layout is set.
	Image  ref.Ref
	Layout local.Layout
}

// ParseAddress reads a reference, with or without docker://, or oci:///PATH[:TAG].
func ParseAddress(text string) (Address, error) {
	if layout, tag, ok := local.ParseAddress(text); ok {
		return Address{Layout: layout, Image: ref.Ref{Tag: tag}}, nil
	}
	image, err := ref.Parse(strings.TrimPrefix(text, source.Transport))
	return Address{Image: image}, err
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// plainName keeps only what the name of a repository and that of a Service may both have.
func plainName(text string) string {
	return strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "-")
}

// Name returns the image's own name. As with oc-mirror, a layout is called after its folder.
func (a Address) Name() ref.Ref {
	if a.Layout == "" {
		return a.Image
	}
	folder, _ := filepath.Abs(string(a.Layout))
	name := ref.Ref{Host: record.BuiltHost, Path: plainName(filepath.Base(folder)), Tag: a.Image.Tag}
	if name.Path == "" {
		name.Path = "layout"
	}
	if name.Tag == "" {
		name.Tag = "latest"
	}
	return name
}

// Recipe returns the one that copies the image as it is.
func (a Address) Recipe() *record.Recipe {
	return &record.Recipe{Base: a.Image, Layout: string(a.Layout)}
}

// String returns the address as it is written.
func (a Address) String() string {
	if a.Layout == "" {
		return a.Image.String()
	}
	return strings.TrimSuffix("oci://"+string(a.Layout)+":"+a.Image.Tag, ":")
}
