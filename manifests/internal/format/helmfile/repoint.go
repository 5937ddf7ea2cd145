package helmfile

import (
	"path"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// repointRepository is for a chart that is named REPOSITORY/NAME, where NAME may have slashes too.
func (r *release) repointRepository(repository node, to helm.SiteChart, edits *source.Edits) {
	alias, name, _ := strings.Cut(r.field("chart").Text(), "/")
	url := to.Parent
	if strings.Contains(name, "/") && strings.HasSuffix(url, "/"+path.Dir(name)) {
		url = strings.TrimSuffix(url, "/"+path.Dir(name))
	} else if !strings.Contains(name, "{{") {
		r.put("chart", alias+"/"+to.Name, edits)
	}
	editor := edits.YAML(repository.file)
	editor.Put(repository.Node, url, "url")
	editor.Put(repository.Node, true, "oci")
	if to.PlainHTTP {
		editor.Put(repository.Node, true, "plainHttp")
	}
	r.setVersion(to, edits)
}

// repointChart is for a chart that is named by its whole address.
func (r *release) repointChart(to helm.SiteChart, edits *source.Edits) {
	r.put("chart", to.URL(), edits)
	if r.field("version").Empty() {
		r.put("version", to.Version, edits)
	}
	r.setVersion(to, edits)
	if to.PlainHTTP {
		r.put("plainHttp", true, edits)
	}
}

// put writes in the release itself, since other releases may inherit from its template.
func (r *release) put(key string, value any, edits *source.Edits) {
	if r.field(key).Any() != value {
		edits.YAML(r.own.file).Put(r.own.Node, value, key)
	}
}

func (r *release) setVersion(to helm.SiteChart, edits *source.Edits) {
	if version := r.field("version"); version.Node != nil {
		to.SetVersion(version.Node, edits.YAML(version.file))
	}
}
