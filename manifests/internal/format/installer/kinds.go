package installer

import (
	"cmp"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// readers give what an object installs, by its API group and kind.
var readers = map[string]func(object *yamldoc.Node) []install{
	"helm.toolkit.fluxcd.io/HelmRelease":        readHelmRelease,
	"kustomize.toolkit.fluxcd.io/Kustomization": readFluxKustomization,
	"argoproj.io/Application":                   readApplication,
	"argoproj.io/ApplicationSet":                readApplicationSet,
	"helm.cattle.io/HelmChart":                  chartAt("chart", "repo"),
	"addons.cluster.x-k8s.io/HelmChartProxy":    chartAt("chartName", "repoURL"),
	"helm.crossplane.io/Release":                chartAt("forProvider.chart.name", "forProvider.chart.repository"),
	"fleet.cattle.io/GitRepo":                   readFleetRepository,
}

func installsOf(file *source.File, object *yamldoc.Node) []install {
	if object.Get("apiVersion") == nil {
		return installsOfPlainFile(file, object)
	}
	group, _, _ := strings.Cut(object.Text("apiVersion"), "/")
	read := readers[group+"/"+object.Text("kind")]
	if read == nil {
		return nil
	}
	installs := read(object)
	for i := range installs {
		installs[i].by = strings.TrimSpace(object.Text("kind") + " " + object.Text("metadata", "name"))
	}
	return installs
}

// chartAt reads an object that has a chart and its repository at two paths below its spec.
func chartAt(chart, repository string) func(*yamldoc.Node) []install {
	return func(object *yamldoc.Node) []install {
		spec := object.Get("spec")
		return []install{{
			node:    object,
			chart:   spec.Text(strings.Split(chart, ".")...),
			address: spec.Text(strings.Split(repository, ".")...),
		}}
	}
}

// readHelmRelease finds nothing in a patch of a release that another file defines.
func readHelmRelease(object *yamldoc.Node) []install {
	if name := object.Text("spec", "chartRef", "name"); name != "" {
		return []install{{node: object, fluxSource: name, isChartRef: true}}
	}
	spec := object.Get("spec", "chart", "spec")
	if spec.Text("chart") == "" {
		return nil
	}
	return []install{{node: object, chart: spec.Text("chart"), fluxSource: spec.Text("sourceRef", "name")}}
}

func readFluxKustomization(object *yamldoc.Node) []install {
	name := object.Text("spec", "sourceRef", "name")
	if name == "" {
		return nil // a patch
	}
	return []install{{node: object, folder: object.Text("spec", "path"), fluxSource: name}}
}

func readApplication(object *yamldoc.Node) []install { return argoSources(object, object.Get("spec")) }

func readApplicationSet(object *yamldoc.Node) []install {
	return argoSources(object, object.Get("spec", "template", "spec"))
}

func argoSources(object, spec *yamldoc.Node) []install {
	var installs []install
	for _, from := range append([]*yamldoc.Node{spec.Get("source")}, spec.Get("sources").Items()...) {
		holdsOnlyValues := from.Get("ref") != nil && from.Get("path") == nil
		if from.Get("repoURL") == nil || holdsOnlyValues {
			continue
		}
		address := from.Text("repoURL")
		installed := install{node: object, chart: from.Text("chart"), folder: from.Text("path"), address: address}
		if strings.HasPrefix(address, "oci://") {
			installed.chart = cmp.Or(installed.chart, address)
		}
		installs = append(installs, installed)
	}
	return installs
}

func readFleetRepository(object *yamldoc.Node) []install {
	var installs []install
	for _, folder := range object.Get("spec", "paths").Items() {
		installs = append(installs, install{node: object, folder: folder.Value})
	}
	if len(installs) == 0 {
		return []install{{node: object}}
	}
	return installs
}

// installsOfPlainFile reads the installers whose files are no Kubernetes objects.
func installsOfPlainFile(file *source.File, root *yamldoc.Node) []install {
	var installs []install
	for _, release := range root.Get("releases").Items() {
		if chart := release.Text("chart"); chart != "" && release.Text("installed") != "false" {
			installs = append(installs, install{by: "the release " + release.Text("name"), node: release, chart: chart})
		}
	}
	if helm := root.Get("helm"); strings.HasPrefix(file.Base(), "fleet.y") {
		if chart := cmp.Or(helm.Text("chart"), helm.Text("repo")); chart != "" {
			installs = append(installs, install{by: "this Fleet bundle", node: helm, chart: chart, address: helm.Text("repo")})
		}
	}
	return installs
}
