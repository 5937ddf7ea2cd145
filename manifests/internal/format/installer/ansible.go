package installer

import (
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// chartRef is the argument by which a task of kubernetes.core.helm names its chart. Tasks nest in plays and
// blocks, and no other module has an argument of that name, so the text is searched.
var chartRef = regexp.MustCompile(`(?m)^[ \t]+chart_ref:[ \t]+["']?([^"'#\r\n]+)`)

var taskValues = regexp.MustCompile(`(?m)^[ \t]+(?:release_values|values|values_files|set_values):`)

// readAnsibleTasks leaves the file to be searched as well.
func readAnsibleTasks(file *source.File, out *source.Found) bool {
	if !file.NamedAsDocument() || !strings.Contains(file.Text, "chart_ref:") {
		return false
	}
	for _, match := range chartRef.FindAllStringSubmatchIndex(file.Text, -1) {
		out.Ask(&request{installs: []install{{
			by:        "an Ansible task",
			origin:    file.Origin(text.Line(file.Text, match[0]), "", ""),
			chart:     strings.TrimSpace(file.Text[match[2]:match[3]]),
			hasValues: taskValues.MatchString(file.Text),
		}}})
	}
	return false
}
