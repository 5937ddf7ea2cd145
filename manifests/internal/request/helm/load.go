package helm

import (
	"bytes"
	"context"
	"errors"
	"os"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// loadedChart is a chart, and where it came from.
type loadedChart struct {
	*chart.Chart
	input   source.Input
	archive []byte
	fetched *fetch.Chart // nil for a local chart
	output  source.Input // the values file that a rewrite writes
	// valuesFile is the values.yaml of a folder that an installer names, or may.
	valuesFile *source.File
}

// ownValuesName is the name of the values file for a chart that has no folder to hold it.
func (c *loadedChart) ownValuesName() string { return c.Name() + "-" + valuesName }

// folderLoader loads a chart that is on disk, with the dependencies that its charts folder lacks.
type folderLoader struct {
	env *source.Env
	// tree is where a dependency's path may lead. If isConfined is set, that holds for the links in a chart too.
	tree       install.Tree
	isConfined bool
	out        *source.Found
	// above holds the identities of the charts that depend on the one in hand.
	above []string
}

func (l *folderLoader) loadLocal(ctx context.Context, in source.Input) (*loadedChart, error) {
	if !source.IsFile(in.Path) {
		return l.loadFolder(ctx, in)
	}
	data, err := os.ReadFile(in.Path)
	if err != nil {
		return nil, source.Unreadable(in.Label(), err)
	}
	loaded, err := loadArchive(in, data)
	if err != nil {
		return nil, err
	}
	l.out.Built = append(l.out.Built, &source.File{Input: in, Binary: true})
	l.out.Consult(in)
	loaded.output = in.Parent().Child(loaded.ownValuesName())
	return loaded, nil
}

func (l *folderLoader) loadFolder(ctx context.Context, in source.Input) (*loadedChart, error) {
	files, err := l.readChartFolder(in)
	if err != nil {
		return nil, invalidChart(in, err)
	}
	parsed, err := loader.LoadFiles(files)
	if err != nil {
		return nil, invalidChart(in, err)
	}
	l.out.Built = append(l.out.Built, &source.File{Input: in.Child(chartFile)})
	subcharts, err := l.fetchDependencies(ctx, in, parsed)
	if err != nil {
		return nil, hint.Errorf("%s: %w", in.Label(), err)
	}
	if len(subcharts) > 0 {
		if parsed, err = loader.LoadFiles(append(files, subcharts...)); err != nil {
			return nil, invalidChart(in, err)
		}
	}
	archive, err := pack(parsed)
	loaded := &loadedChart{Chart: parsed, input: in, archive: archive, output: in.Child(valuesName)}
	if l.isConfined {
		loaded.valuesFile = l.ownFile(in, "values.yaml")
	}
	return loaded, err
}

// ownFile returns a file of a chart as one that a rewrite may edit, or nil if the chart lacks it.
func (l *folderLoader) ownFile(chart source.Input, name string) *source.File {
	in, isWithin := l.tree.At(chart.Child(name).Path)
	if !isWithin || !source.IsFile(in.Path) {
		return nil
	}
	file, err := l.env.Files.Read(in)
	if err != nil {
		return nil // the chart has been read, so that is a limit on size
	}
	if !file.Outside {
		l.out.Read = append(l.out.Read, file)
	}
	return file
}

func loadArchive(in source.Input, data []byte) (*loadedChart, error) {
	parsed, err := loader.LoadArchive(bytes.NewReader(data))
	if err != nil {
		return nil, invalidChart(in, err)
	}
	if missing := missingDependencies(parsed); len(missing) > 0 {
		err := missingSubchart{name: missing[0].Name, cause: errors.New("the archive does not hold it")}
		return nil, hint.Errorf("%s: %w", in.Label(), err).WithFix("package the chart again, with its dependencies")
	}
	return &loadedChart{Chart: parsed, input: in, archive: data}, nil
}

func invalidChart(in source.Input, err error) error {
	return hint.Errorf("%s: not a valid chart: %w", in.Label(), withoutSecrets(err)).
		WithFix("see what 'helm lint' says of it")
}
