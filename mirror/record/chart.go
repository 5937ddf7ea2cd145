package record

import (
	"path"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// Chart is a Helm chart, held as an OCI artifact.
type Chart struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Source   string `json:"source,omitempty"`
	Manifest string `json:"manifest"` // the digest of the artifact
	Digest   string `json:"digest"`   // of the .tgz
	Size     int64  `json:"size"`
	// Ref is the source's name of a chart that was fetched, under which it loads as an image does.
	Ref         ref.Ref      `json:"ref,omitzero"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Signers are those whose signatures were demanded, and found good, when it was bundled.
	Signers []Signer `json:"signers,omitempty"`
}

// Fetched reports whether the chart has a source's name. One that was a folder or a file has none.
func (c Chart) Fetched() bool { return c.Ref != ref.Ref{} }

// AsImage returns the chart's artifact and its attachments, for what treats them as an image's.
func (c Chart) AsImage() Image {
	return Image{Need: Need{Ref: c.Ref}, Digest: c.Manifest, SourceDigest: c.Manifest, Attachments: c.Attachments}
}

// Tag returns the chart's version as Helm writes it in a tag, where "+" is not allowed.
func (c Chart) Tag() string { return strings.ReplaceAll(c.Version, "+", "_") }

// File returns the chart as the file that extract writes, unless another chart has that name. See ChartFiles.
func (c Chart) File() File {
	return File{Name: "charts/" + c.Name + "-" + c.Version + ".tgz", Source: c.Source, Digest: c.Digest, Size: c.Size}
}

// longFileName is made of the source's name, so no other source has it.
func (c Chart) longFileName() string {
	version := c.Ref.Tag
	if c.Ref.Digest != "" {
		version = ref.DigestTag(c.Ref.Digest)
	}
	return path.Join("charts", ref.HostPath(c.Ref.Host), c.Ref.Path) + "-" + version + ".tgz"
}

// ChartFiles returns the files that extract writes for some charts, oldest first. Where charts of several sources
// have one name and version, a local one or else the first is charts/NAME-VERSION.tgz. The others are
// charts/HOST/PATH-TAG.tgz.
func ChartFiles(charts []Chart) []File {
	local := slices.DeleteFunc(slices.Clone(charts), Chart.Fetched)
	fetched := slices.DeleteFunc(slices.Clone(charts), func(chart Chart) bool { return !chart.Fetched() })

	var files []File
	owners := map[string]Chart{}
	for _, chart := range slices.Concat(local, fetched) {
		file := chart.File()
		owner, taken := owners[file.Name]
		switch {
		case !taken || owner.Ref == chart.Ref:
			owners[file.Name] = chart
		case owner.Digest == chart.Digest:
			continue
		default:
			file.Name = chart.longFileName()
		}
		files = append(files, file)
	}
	return files
}
