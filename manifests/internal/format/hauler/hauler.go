// Package hauler reads hauler's manifests of images, charts and files.
package hauler

import (
	"cmp"
	"path"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/request/wanted"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Format takes every object of hauler's API groups.
func Format(env *source.Env) source.Format {
	read := func(file *source.File, object *yamldoc.Node, out *source.Found) bool {
		if !strings.Contains(object.Text("apiVersion"), "hauler.cattle.io/") {
			return false
		}
		m := manifest{List: wanted.List{Tool: "hauler", Env: env, File: file, Out: out}, object: object}
		m.read()
		return true
	}
	return source.Format{Object: read}
}

type manifest struct {
	wanted.List
	object *yamldoc.Node
}

func (m manifest) read() {
	spec := m.object.Get("spec")
	switch kind := m.object.Text("kind"); kind {
	case "Images":
		for _, image := range spec.Get("images").Items() {
			m.readImage(image)
		}
	case "Charts", "ThickCharts":
		for _, chart := range spec.Get("charts").Items() {
			m.readChart(chart)
		}
	case "Files":
		for _, file := range spec.Get("files").Items() {
			m.Carry(file.Text("path"), "", file)
		}
	default:
		m.Unsupported(m.object, "hauler's kind "+kind+" is not read", "name the images that it stands for as inputs")
	}
}

func (m manifest) readImage(image *yamldoc.Node) {
	// Early releases have "ref" for "name".
	name := cmp.Or(image.Text("name"), image.Text("ref"))
	if source.IsTrue(image.Text("local")) {
		m.Unsupported(image, name+" is in the local Docker daemon", "save it with 'docker save', name that as an input")
		return
	}
	host, _, hasPath := strings.Cut(name, "/")
	if registry := m.annotation("registry"); registry != "" && (!hasPath || !ref.IsHost(host)) {
		name = registry + "/" + name
	}
	m.Image(name, image)
	if cmp.Or(image.Text("platform"), m.annotation("platform")) != "" {
		m.Out.Notef(source.Info, "%s: platforms are chosen for the whole bundle, with --platform", m.File.At(0))
	}
	signer := image.Text("key") + image.Text("certificate-identity") + image.Text("certificate-identity-regexp")
	if signer+m.annotation("key")+m.annotation("certificate-identity") != "" {
		m.Out.Notef(source.Warning, "%s: this list's keys are not used to verify images", m.File.At(0)).
			WithFix("the signatures cross with the images, so verify them with cosign")
	}
}

func (m manifest) annotation(name string) string {
	return m.object.Text("metadata", "annotations", "hauler.dev/"+name)
}

func (m manifest) readChart(entry *yamldoc.Node) {
	name := entry.Text("name")
	repository := entry.Text("repoURL")
	var chart wanted.Chart
	if strings.Contains(repository+name, "://") {
		chart.Address = fetch.ChartAddress{Repository: repository, Name: name, Version: entry.Text("version")}
	} else {
		chart.Path = path.Join(repository, name)
	}
	for _, file := range entry.Get("valuesFiles").Items() {
		chart.ValuesFiles = append(chart.ValuesFiles, file.Value)
	}
	m.Chart(chart, name, entry)
	for _, image := range entry.Get("extraImages").Items() {
		m.readImage(image)
	}
}
