package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// maxArchive is Helm's own limit on a chart, which it applies after unpacking.
const maxArchive = 100 << 20

// valuesName is the file that a rewrite writes for a chart.
const valuesName = "airgap-values.yaml"

// loaded is a chart, and where it came from.
type loaded struct {
	*chart.Chart
	input   source.Input
	archive []byte
	output  source.Input // the values file that a rewrite writes
}

// isChartArchive looks at the first entries of a gzipped tar. Helm puts Chart.yaml first, and tar may not.
func isChartArchive(name string) bool {
	f, err := os.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	unzipped, err := gzip.NewReader(f)
	if err != nil {
		return false
	}
	for entries := tar.NewReader(io.LimitReader(unzipped, maxArchive)); ; {
		header, err := entries.Next()
		if err != nil {
			// A damaged .tgz is reported by the loader rather than skipped.
			return strings.HasSuffix(name, ".tgz") && errors.Is(err, io.ErrUnexpectedEOF) && isSmall(f)
		}
		if ok, _ := path.Match("*/Chart.yaml", path.Clean(header.Name)); ok {
			return true
		}
	}
}

func isSmall(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Size() < maxArchive/20
}

func loadLocal(in source.Input) (*loaded, error) {
	if info, err := os.Stat(in.Path); err != nil || !info.IsDir() {
		data, err := os.ReadFile(in.Path)
		if err != nil {
			return nil, source.Unreadable(in.Path, err)
		}
		c, err := loadArchive(in, data)
		if err == nil {
			c.output = in.Relative(filepath.Join(filepath.Dir(in.Path), c.Name()+"-"+valuesName))
		}
		return c, err
	}
	parsed, err := loader.LoadDir(in.Path)
	c, err := checked(in, parsed, err)
	if err != nil {
		return nil, err
	}
	c.output = in.Relative(filepath.Join(in.Path, valuesName))
	c.archive, err = pack(parsed)
	return c, err
}

func loadArchive(in source.Input, data []byte) (*loaded, error) {
	parsed, err := loader.LoadArchive(bytes.NewReader(data))
	c, err := checked(in, parsed, err)
	if err == nil {
		c.archive = data
	}
	return c, err
}

func checked(in source.Input, c *chart.Chart, err error) (*loaded, error) {
	if err != nil {
		return nil, fmt.Errorf("%s: not a valid chart: %w\n  hint: see what 'helm lint' says of it", in.Path, err)
	}
	var missing []string
	for _, wanted := range c.Metadata.Dependencies {
		if !slices.ContainsFunc(c.Dependencies(), func(have *chart.Chart) bool { return have.Name() == wanted.Name }) {
			missing = append(missing, wanted.Name)
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("%s: the chart needs subcharts that are not in its charts folder: %s\n  hint: run 'helm dependency build %s'", in.Path, strings.Join(missing, ", "), in.Path)
	}
	return &loaded{Chart: c, input: in}, nil
}

// pack makes a chart's archive with no timestamps, so that a bundle which carries it is reproducible.
func pack(c *chart.Chart) ([]byte, error) {
	files := slices.DeleteFunc(slices.Clone(c.Raw), func(f *common.File) bool { return f.Name == valuesName })
	slices.SortFunc(files, func(a, b *common.File) int { return strings.Compare(a.Name, b.Name) })
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	entries := tar.NewWriter(zipped)
	for _, f := range files {
		header := &tar.Header{Name: c.Name() + "/" + f.Name, Mode: 0o644, Size: int64(len(f.Data)), ModTime: time.Unix(0, 0)}
		if err := entries.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := entries.Write(f.Data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(entries.Close(), zipped.Close())
	return out.Bytes(), err
}
