package documents

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// templateMark finds an action of Go's templates, Jinja or ERB, and one of Terraform's that stands for whole lines.
var templateMark = regexp.MustCompile(`(?m)\{\{|\{%|<%|%\{~? *(?:if|for) |^ *\$\{\w+\(`)

func isTemplate(file *source.File) bool { return templateMark.MatchString(file.Text) }

var (
	// The words of an image, of a chart, and of a template that brings in another.
	callsForImage = regexp.MustCompile(`(?i)image|\bchart"?:|containers"?:|\{[{%]-? *(?:include|import|template)\b`)
	kindLine      = regexp.MustCompile(`(?m)^[ \t-]*"?kind"?: *"?([^\s",]+)`)
	// No object of these kinds makes a pod.
	kindsWithNoPod = strings.Fields(`Namespace Service ServiceAccount Ingress NetworkPolicy ConfigMap Secret
		Role RoleBinding ClusterRole ClusterRoleBinding Group User PersistentVolume PersistentVolumeClaim StorageClass`)
)

// mayCallForImage judges a file that does not parse.
func mayCallForImage(file *source.File) bool {
	for _, kind := range kindLine.FindAllStringSubmatch(file.Text, -1) {
		if !slices.Contains(kindsWithNoPod, kind[1]) {
			return true
		}
	}
	return callsForImage.MatchString(file.Text)
}

// reportTemplate reports a gap, and true, unless the template could not name an image however it is filled in.
func reportTemplate(file *source.File, out *source.Found) bool {
	if !mayCallForImage(file) {
		return false
	}
	line := text.Line(file.Text, templateMark.FindStringIndex(file.Text)[0])
	out.Gapf(record.GapUnreadFile, file.Origin(line, "", ""), "this is a template, so its images are not listed").
		WithFix("name what it renders to as an input, and leave the template out with --skip")
	return true
}
