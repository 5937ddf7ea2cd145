package pack

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Helm's media types.
const (
	chartConfigType = "application/vnd.cncf.helm.config.v1+json"
	chartLayerType  = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
)

// Chart is a packaged Helm chart to carry.
type Chart struct {
	Name, Version string
	Source        string
	Archive       []byte // the .tgz
}

// packedChart is a chart as `helm push` would store it, but for the time of the push.
type packedChart struct {
	record.Chart
	manifest *oci.Manifest
	config   []byte
	archive  []byte
}

// chartMetadata is what registries show of a chart. As strings, the fields stay so where YAML would make them
// numbers, which Helm refuses in a config.
type chartMetadata struct {
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	APIVersion  string            `json:"apiVersion,omitempty"`
	AppVersion  string            `json:"appVersion,omitempty"`
	KubeVersion string            `json:"kubeVersion,omitempty"`
	Description string            `json:"description,omitempty"`
	Type        string            `json:"type,omitempty"`
	Home        string            `json:"home,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// addCharts packs each distinct chart.
func (p *packer) addCharts(charts []Chart) error {
	var errs []error
	seen := map[string]bool{}
	for _, chart := range charts {
		packed, err := packChart(chart)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		if !seen[packed.Manifest] {
			seen[packed.Manifest] = true
			p.charts = append(p.charts, packed)
		}
	}
	slices.SortStableFunc(p.charts, func(a, b *packedChart) int { return cmp.Compare(a.File().Name, b.File().Name) })
	return errors.Join(errs...)
}

func packChart(chart Chart) (*packedChart, error) {
	layer := describeBytes(chartLayerType, chart.Archive)
	entry := record.Chart{
		Name:    chart.Name,
		Version: chart.Version,
		Source:  chart.Source,
		Digest:  layer.Digest.String(),
		Size:    layer.Size,
	}
	if strings.HasPrefix(chart.Source, "http://") || strings.HasPrefix(chart.Source, "https://") {
		entry.Source = redact.URL(chart.Source)
	}
	if err := checkChartName(entry); err != nil {
		return nil, err
	}
	config, err := chartConfig(chart.Archive)
	if err != nil {
		return nil, fmt.Errorf("cannot read the chart %s: %w", chart.Name, err)
	}
	manifest, err := oci.NewArtifact(describeBytes(chartConfigType, config), layer)
	if err != nil {
		return nil, err
	}
	entry.Manifest = manifest.Digest.String()
	return &packedChart{Chart: entry, manifest: manifest, config: config, archive: chart.Archive}, nil
}

func describeBytes(mediaType string, data []byte) v1.Descriptor {
	return v1.Descriptor{MediaType: mediaType, Digest: digest.FromBytes(data), Size: int64(len(data))}
}

func checkChartName(chart record.Chart) error {
	inAnySite := "site.example/" + store.ChartPath(chart, ref.LayoutHost) + ":" + chart.Tag()
	if _, err := ref.Parse(inAnySite); err != nil {
		return hint.Errorf("the chart %s %s has a name or version that no registry takes", chart.Name, chart.Version).
			WithFix("use letters, digits and dashes in the name in Chart.yaml")
	}
	return nil
}

// chartConfig returns a chart's Chart.yaml as JSON.
func chartConfig(tgz []byte) ([]byte, error) {
	chartYAML, err := readChartYAML(tgz)
	if err != nil {
		return nil, err
	}
	var metadata chartMetadata
	if err := yaml.Unmarshal(chartYAML, &metadata); err != nil {
		return nil, err
	}
	return json.Marshal(metadata)
}

func readChartYAML(tgz []byte) ([]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(tgz))
	if err != nil {
		return nil, err
	}
	files := tar.NewReader(unzipped)
	for {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("it has no Chart.yaml")
		}
		if err != nil {
			return nil, err
		}
		// Everything is in a folder with the chart's name.
		if _, name, _ := strings.Cut(header.Name, "/"); name == "Chart.yaml" {
			return io.ReadAll(io.LimitReader(files, oci.MaxConfig))
		}
	}
}
