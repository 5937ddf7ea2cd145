package helm

import (
	"bytes"
	"os"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// loadedChart is a chart, and where it came from.
type loadedChart struct {
	*chart.Chart
	input   source.Input
	archive []byte
	fetched *fetch.Chart // nil for a local chart
	output  source.Input // the values file that a rewrite writes
}

// ownValuesName is the name of the values file for a chart that has no folder to hold it.
func (c *loadedChart) ownValuesName() string { return c.Name() + "-" + valuesName }

func loadLocal(in source.Input, env *source.Env, out *source.Found) (*loadedChart, error) {
	if info, err := os.Stat(in.Path); err == nil && info.IsDir() {
		return loadFolder(in, env, out)
	}
	data, err := os.ReadFile(in.Path)
	if err != nil {
		return nil, source.Unreadable(in.Path, err)
	}
	loaded, err := loadArchive(in, data)
	if err != nil {
		return nil, err
	}
	loaded.output = in.Parent().Child(loaded.ownValuesName())
	return loaded, nil
}

func loadFolder(in source.Input, env *source.Env, out *source.Found) (*loadedChart, error) {
	files, err := readChartFolder(in, env, out)
	if err != nil {
		return nil, invalidChart(in, err)
	}
	parsed, err := loader.LoadFiles(files)
	if err != nil {
		return nil, invalidChart(in, err)
	}
	if err := checkDependencies(in, parsed); err != nil {
		return nil, err
	}
	archive, err := pack(parsed)
	if err != nil {
		return nil, err
	}
	return &loadedChart{Chart: parsed, input: in, archive: archive, output: in.Child(valuesName)}, nil
}

func loadArchive(in source.Input, data []byte) (*loadedChart, error) {
	parsed, err := loader.LoadArchive(bytes.NewReader(data))
	if err != nil {
		return nil, invalidChart(in, err)
	}
	if err := checkDependencies(in, parsed); err != nil {
		return nil, err
	}
	return &loadedChart{Chart: parsed, input: in, archive: data}, nil
}

func invalidChart(in source.Input, err error) error {
	return hint.Errorf("%s: not a valid chart: %w", in.Path, withoutSecrets(err)).
		WithFix("see what 'helm lint' says of it")
}

func checkDependencies(in source.Input, parsed *chart.Chart) error {
	var present, missing []string
	for _, subchart := range parsed.Dependencies() {
		present = append(present, subchart.Name())
	}
	for _, wanted := range parsed.Metadata.Dependencies {
		if !slices.Contains(present, wanted.Name) {
			missing = append(missing, wanted.Name)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return hint.Errorf("%s: %w", in.Path, missingSubcharts(missing)).WithFix("run 'helm dependency build %s'", in.Path)
}

// missingSubcharts is the error for the dependencies of a chart that have not been fetched.
type missingSubcharts []string

func (m missingSubcharts) Error() string {
	return "the chart needs subcharts that are not in its charts folder: " + strings.Join(m, ", ")
}
