// Package quadlet reads the units from which Podman makes systemd services.
package quadlet

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/shell"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Format takes a unit or a drop-in by its sections.
func Format() source.Format { return source.Format{File: read} }

var (
	// unitStart tells a unit from a script or a document that holds one.
	unitStart  = regexp.MustCompile(`^(?:\s|[#;].*\n)*\[[A-Z]`)
	ownSection = regexp.MustCompile(`(?m)^[ \t]*\[(?:Container|Image|Volume|Build)\][ \t\r]*$`)
	imageKey   = regexp.MustCompile(`^\s*Image\s*=\s*["']?(?:docker://)?([^\s"']+)`)
	imageMount = regexp.MustCompile(`^\s*Mount\s*=\s*["']?type=image,(?:.*,)?(?:source|src)=([^\s,"']+)`)
	archive    = regexp.MustCompile(`^(?:(?:docker|oci)-archive|oci|dir):`)
	// otherUnits are the endings by which a unit names another in place of an image.
	otherUnits = []string{".image", ".build"}
)

func read(file *source.File, out *source.Found) bool {
	if !unitStart.MatchString(file.Text) || !ownSection.MatchString(file.Text) {
		return false
	}
	images := &shell.Images{File: file, Rule: "quadlet", Out: out}
	offset := 0
	for line := range strings.Lines(file.Text) {
		written := shell.Literal(line, offset)
		for _, name := range slices.Concat(written.Find(imageKey), written.Find(imageMount)) {
			if !slices.Contains(otherUnits, path.Ext(name.String())) && !archive.MatchString(name.String()) {
				images.Add(name, text.Line(file.Text, offset), "")
			}
		}
		offset += len(line)
	}
	return true
}
