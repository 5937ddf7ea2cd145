package pack

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/internal/parallel"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Helm's media types.
const (
	chartConfigType = "application/vnd.cncf.helm.config.v1+json"
	chartLayerType  = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"
	provenanceType  = "application/vnd.cncf.helm.chart.provenance.v1.prov"
)

// Chart is a packaged Helm chart to carry.
type Chart struct {
	Name, Version string
	Source        string
	Archive       []byte // the .tgz
	Ref, Artifact ref.Ref
	Provenance    []byte
}

// packedChart is a chart as its registry has it, or else as `helm push` would store it, but for the time of the push.
type packedChart struct {
	record.Chart
	manifest *oci.Manifest
	blobs    [][]byte    // those that are at hand
	original *resolution // nil unless it is from a registry or a bundle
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
func (p *packer) addCharts(ctx context.Context, charts []Chart) error {
	var mu sync.Mutex
	var errs []error
	_ = parallel.Each(ctx, p.client.Jobs(), distinctCharts(charts), func(ctx context.Context, chart Chart) error {
		packed, err := p.packChart(ctx, chart)
		mu.Lock()
		defer mu.Unlock()
		if err != nil {
			errs = append(errs, err)
		} else {
			p.charts = append(p.charts, packed)
		}
		return nil
	})
	slices.SortFunc(errs, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	slices.SortFunc(p.charts, compareCharts)
	return errors.Join(append(errs, checkChartRefs(p.charts))...)
}

func compareCharts(a, b *packedChart) int {
	byFile := cmp.Compare(a.File().Name, b.File().Name)
	return cmp.Or(byFile, ref.Compare(a.Ref, b.Ref), cmp.Compare(a.Manifest, b.Manifest))
}

// distinctCharts keeps the first of those that have one source's name and one archive.
func distinctCharts(charts []Chart) []Chart {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(charts), func(chart Chart) bool {
		key := chart.Ref.String() + " " + digest.FromBytes(chart.Archive).String()
		isRepeat := seen[key]
		seen[key] = true
		return isRepeat
	})
}

func (p *packer) packChart(ctx context.Context, chart Chart) (*packedChart, error) {
	packed := &packedChart{Chart: record.Chart{
		Name:    chart.Name,
		Version: chart.Version,
		Source:  chart.Source,
		Digest:  digest.FromBytes(chart.Archive).String(),
		Size:    int64(len(chart.Archive)),
		Ref:     chart.Ref,
	}}
	if strings.HasPrefix(chart.Source, "http://") || strings.HasPrefix(chart.Source, "https://") {
		packed.Source = redact.URL(chart.Source)
	}
	err := checkChartName(packed.Chart)
	if err != nil {
		return nil, err
	}
	if chart.Artifact != (ref.Ref{}) {
		err = p.takeUnchanged(ctx, packed, chart)
	} else {
		err = packed.makeManifest(chart)
	}
	if err != nil {
		return nil, err
	}
	packed.Manifest = packed.manifest.Digest.String()
	return packed, nil
}

func (c *packedChart) makeManifest(chart Chart) error {
	config, err := chartConfig(chart.Archive)
	if err != nil {
		return fmt.Errorf("cannot read the chart %s: %w", chart.Name, err)
	}
	c.blobs = [][]byte{config, chart.Archive}
	layers := []v1.Descriptor{describeBytes(chartLayerType, chart.Archive)}
	if len(chart.Provenance) > 0 {
		c.blobs = append(c.blobs, chart.Provenance)
		layers = append(layers, describeBytes(provenanceType, chart.Provenance))
	}
	c.manifest, err = oci.NewArtifact(describeBytes(chartConfigType, config), layers...)
	return err
}

func describeBytes(mediaType string, data []byte) v1.Descriptor {
	return v1.Descriptor{MediaType: mediaType, Digest: digest.FromBytes(data), Size: int64(len(data))}
}

func checkChartName(chart record.Chart) error {
	inAnySite := "site.example/charts/" + strings.ToLower(chart.Name) + ":" + chart.Tag()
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
