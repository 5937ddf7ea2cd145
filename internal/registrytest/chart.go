package registrytest

import (
	"fmt"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

const podTemplate = `apiVersion: v1
kind: Pod
metadata: {name: app}
spec:
  containers:
  - name: app
    image: {{ .Values.image }}
`

// Chart describes a stand-in Helm chart of one pod, whose image is the value "image".
type Chart struct {
	Name, Version, Image string
	Provenance           string // optional
}

// Archive returns the chart as a .tgz.
func (c Chart) Archive() []byte {
	return Layer{Files: map[string]string{
		c.Name + "/Chart.yaml":         fmt.Sprintf("apiVersion: v2\nname: %s\nversion: %s\n", c.Name, c.Version),
		c.Name + "/values.yaml":        "image: " + c.Image + "\n",
		c.Name + "/templates/pod.yaml": podTemplate,
	}}.Bytes()
}

// PushChart puts a chart at PARENT/NAME, as 'helm push' does. It returns the digest.
func (r *Registry) PushChart(parent string, chart Chart) (string, error) {
	p := &pusher{registry: r, repository: parent + "/" + chart.Name}
	config := fmt.Appendf(nil, `{"name":%q,"version":%q}`, chart.Name, chart.Version)
	layers := []v1.Descriptor{p.pushBlob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", chart.Archive())}
	if chart.Provenance != "" {
		provenance := p.pushBlob("application/vnd.cncf.helm.chart.provenance.v1.prov", []byte(chart.Provenance))
		layers = append(layers, provenance)
	}
	manifest := p.pushManifest(strings.ReplaceAll(chart.Version, "+", "_"), v1.MediaTypeImageManifest, map[string]any{
		"config": p.pushBlob("application/vnd.cncf.helm.config.v1+json", config),
		"layers": layers,
	})
	return manifest.Digest.String(), p.err
}

// PushFiles puts files in a repository, as 'flux push artifact' does. It returns the digest.
func (r *Registry) PushFiles(repository, tag string, files map[string]string) (string, error) {
	p := &pusher{registry: r, repository: repository}
	layer := p.pushBlob("application/vnd.cncf.flux.content.v1.tar+gzip", Layer{Files: files}.Bytes())
	manifest := p.pushManifest(tag, v1.MediaTypeImageManifest, map[string]any{
		"config": p.pushBlob("application/vnd.cncf.flux.config.v1+json", []byte("{}")),
		"layers": []v1.Descriptor{layer},
	})
	return manifest.Digest.String(), p.err
}
