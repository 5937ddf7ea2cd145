package mirror

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/registry"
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
	manifest        *oci.Manifest
	config, archive []byte
}

func packChart(chart Chart) (*packedChart, error) {
	p := &packedChart{archive: chart.Archive}
	p.Chart = record.Chart{Name: chart.Name, Version: chart.Version, Source: chart.Source, Digest: digest.FromBytes(chart.Archive).String(), Size: int64(len(chart.Archive))}
	if strings.HasPrefix(p.Source, "http://") || strings.HasPrefix(p.Source, "https://") {
		p.Source = registry.Redact(p.Source)
	}
	if _, err := ref.Parse("site.example/" + chartPath(p.Chart, ref.LayoutHost) + ":" + p.Tag()); err != nil {
		return nil, fmt.Errorf("the chart %s %s has a name or version that no registry takes"+hintMark+"use letters, digits and dashes in the name in Chart.yaml", chart.Name, chart.Version)
	}
	var err error
	if p.config, err = chartConfig(chart.Archive); err != nil {
		return nil, fmt.Errorf("cannot read the chart %s: %w", chart.Name, err)
	}
	p.manifest, err = oci.NewArtifact(
		v1.Descriptor{MediaType: chartConfigType, Digest: digest.FromBytes(p.config), Size: int64(len(p.config))},
		v1.Descriptor{MediaType: chartLayerType, Digest: digest.Digest(p.Digest), Size: p.Size})
	if err != nil {
		return nil, err
	}
	p.Manifest = p.manifest.Digest.String()
	return p, nil
}

// chartConfig returns a chart's Chart.yaml as JSON.
func chartConfig(tgz []byte) ([]byte, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(tgz))
	if err != nil {
		return nil, err
	}
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("it has no Chart.yaml")
		} else if err != nil {
			return nil, err
		}
		if _, name, _ := strings.Cut(header.Name, "/"); name == "Chart.yaml" {
			data, err := io.ReadAll(io.LimitReader(files, maxConfig))
			if err != nil {
				return nil, err
			}
			var metadata chartMetadata
			if err := yaml.Unmarshal(data, &metadata); err != nil {
				return nil, err
			}
			return json.Marshal(metadata)
		}
	}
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

// chartPath returns a chart's repository under the site's registry. Helm wants it to end in the chart's name.
func chartPath(chart record.Chart, layout ref.Layout) string {
	if layout == ref.LayoutFlat {
		return strings.ToLower(chart.Name)
	}
	return "charts/" + strings.ToLower(chart.Name)
}
