package imageset

import (
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

func (r *reader) readHelm(section field) {
	r.checkKeys(section, "repositories", "local")
	for _, repository := range r.items(section.child("repositories")) {
		r.readRepository(repository)
	}
	for _, chart := range r.items(section.child("local")) {
		r.readLocalChart(chart)
	}
}

func (r *reader) readRepository(repository field) {
	r.checkKeys(repository, "name", "url", "charts")
	url, hasURL := r.required(repository, "url")
	if repository.child("charts").Empty() {
		r.unsupported(repository, "asks for every chart in a repository", "list the charts that you use under 'charts'")
	}
	for _, chart := range r.items(repository.child("charts")) {
		name, hasName := r.required(chart, "name")
		if hasURL && hasName {
			r.askForChart(chart, strings.TrimRight(url, "/")+"/"+name)
		}
	}
}

func (r *reader) readLocalChart(chart field) {
	path, ok := r.required(chart, "path")
	if !ok {
		return
	}
	if !source.Exists(r.locate(path)) {
		r.out.Errorf("%s: there is no chart at %s", r.at(chart), path).WithFix("correct %s.path", chart.path)
		return
	}
	r.askForChart(chart, r.locate(path))
}

func (r *reader) askForChart(chart field, address string) {
	r.checkKeys(chart, "name", "version", "path", "imagePaths", "platforms")
	r.notePlatforms(chart)
	if paths := chart.child("imagePaths"); !paths.Empty() {
		r.unsupported(paths, "is not read; the whole of the rendered chart is searched instead",
			"see that 'airgap scan' lists those images, and then remove it")
	}
	r.out.Ask(helm.Request(address, chart.text("version")))
}
