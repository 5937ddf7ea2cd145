package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

const (
	// maxArchive is Helm's own limit on a chart, which it applies after unpacking.
	maxArchive = 100 << 20
	// maxCutArchive is a size that cannot unpack to maxArchive, at the best ratio that charts reach.
	maxCutArchive = maxArchive / 20
)

// isChartArchive looks through the entries of a gzipped tar. Helm puts Chart.yaml first, and tar may not.
func isChartArchive(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return false
	}
	entries := tar.NewReader(io.LimitReader(unzipped, maxArchive))
	for {
		header, err := entries.Next()
		if err != nil {
			// A damaged chart is for the loader to report, and must not be skipped.
			return errors.Is(err, io.ErrUnexpectedEOF) && mayBeCutChart(file)
		}
		if isChartEntry(header.Name) {
			return true
		}
	}
}

// isChartEntry takes any one folder for the chart's, as Helm does, and that may be ".". It also takes
// ./NAME/Chart.yaml, which Helm refuses, so that the loader reports it.
func isChartEntry(name string) bool {
	folder, file := path.Split(strings.ReplaceAll(name, `\`, "/"))
	return file == chartFile && folder != "" && !strings.Contains(path.Clean(folder), "/")
}

// mayBeCutChart tells an archive that ends too early from one that is only longer than the part that was read.
func mayBeCutChart(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Size() < maxCutArchive && strings.HasSuffix(file.Name(), ".tgz")
}

// pack makes a chart's archive with no timestamps, so that a bundle which carries it is reproducible.
func pack(c *chart.Chart) ([]byte, error) {
	files := slices.Clone(c.Raw)
	slices.SortFunc(files, func(a, b *common.File) int { return strings.Compare(a.Name, b.Name) })
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	entries := tar.NewWriter(zipped)
	for _, file := range files {
		if file.Name == valuesName {
			continue
		}
		header := &tar.Header{
			Name:    c.Name() + "/" + file.Name,
			Mode:    0o644,
			Size:    int64(len(file.Data)),
			ModTime: time.Unix(0, 0),
		}
		if err := entries.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := entries.Write(file.Data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(entries.Close(), zipped.Close())
	return out.Bytes(), err
}
