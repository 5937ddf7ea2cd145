package helm

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// chartParts are the things in a chart's folder that belong to the chart.
var chartParts = glob.New("Chart.*", "requirements.*", "values.*", "templates", "charts", "crds", valuesName,
	"*.md.gotmpl") // what helm-docs makes a README from

// besideChart returns the other things in a chart's folder. A repository often has manifests there too.
func besideChart(folder source.Input) []source.Input {
	entries, _ := os.ReadDir(folder.Path) // loading the chart reports a failure
	templates := sync.OnceValue(func() string { return templatesThatLoadFiles(folder) })
	var others []source.Input
	for _, entry := range entries {
		if chartParts.Match(entry.Name()) || strings.Contains(templates(), `"`+entry.Name()) {
			continue
		}
		other := folder.Child(entry.Name())
		other.InChart = true
		others = append(others, other)
	}
	return others
}

// templatesThatLoadFiles returns the text of the templates that use .Files. What they name is part of the chart.
func templatesThatLoadFiles(folder source.Input) string {
	var text strings.Builder
	_ = filepath.WalkDir(folder.Child("templates").Path, func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(".Files")) {
			text.Write(content)
		}
		return nil
	})
	return text.String()
}
