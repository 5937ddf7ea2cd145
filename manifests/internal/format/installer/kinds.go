package installer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// readers give what an object installs, by its API group and kind.
var readers = map[string]func(object *yamldoc.Node) []install{
	"argoproj.io/Application":                readApplication,
	"argoproj.io/ApplicationSet":             readApplicationSet,
	"helm.cattle.io/HelmChart":               chartAt("chart", "repo"),
	"addons.cluster.x-k8s.io/HelmChartProxy": chartAt("chartName", "repoURL"),
	"helm.crossplane.io/Release":             readCrossplaneRelease,
	"fleet.cattle.io/GitRepo":                readFleetRepository,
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

// valueKeys are the keys under which the installers give a chart values, or change what it renders.
var valueKeys = []string{
	"values", "valuesFrom", "valuesObject", "valuesContent", "valuesSecrets", "valuesTemplate", "valueFiles",
	"valuesFiles", "parameters", "fileParameters", "set", "setString", "secrets", "postRenderers",
}

func hasValues(settings *yamldoc.Node) bool {
	return slices.ContainsFunc(valueKeys, func(key string) bool { return !settings.Get(key).Empty() })
}

// chartAt reads an object whose spec has a chart and its repository under these keys.
func chartAt(chart, repository string) func(*yamldoc.Node) []install {
	return func(object *yamldoc.Node) []install {
		spec := object.Get("spec")
		return []install{{
			node:      object,
			chart:     spec.Text(chart),
			version:   spec.Text("version"),
			address:   spec.Text(repository),
			hasValues: hasValues(spec),
		}}
	}
}

func readCrossplaneRelease(object *yamldoc.Node) []install {
	spec := object.Get("spec", "forProvider")
	return []install{{
		node:      object,
		chart:     spec.Text("chart", "name"),
		version:   spec.Text("chart", "version"),
		address:   spec.Text("chart", "repository"),
		hasValues: hasValues(spec),
	}}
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
		installed := install{
			node:      object,
			chart:     from.Text("chart"),
			version:   from.Text("targetRevision"),
			folder:    from.Text("path"),
			address:   address,
			hasValues: hasValues(from.Get("helm")),
		}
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
			installs = append(installs, install{
				by:        "the release " + release.Text("name"),
				node:      release,
				chart:     chart,
				version:   release.Text("version"),
				hasValues: hasValues(release),
			})
		}
	}
	if helm := root.Get("helm"); strings.HasPrefix(file.Base(), "fleet.y") {
		if chart := cmp.Or(helm.Text("chart"), helm.Text("repo")); chart != "" {
			installs = append(installs, install{
				by:        "this Fleet bundle",
				node:      helm,
				chart:     chart,
				version:   helm.Text("version"),
				address:   helm.Text("repo"),
				hasValues: hasValues(helm),
			})
		}
	}
	return installs
}
