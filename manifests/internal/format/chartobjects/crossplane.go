package chartobjects

import (
	"cmp"
	"errors"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

func readCrossplaneRelease(object *source.Installer, env *source.Env, out *source.Found) (*helm.Install, error) {
	spec := object.Node.Get("spec", "forProvider")
	chart := spec.Get("chart")
	if chart.Text("url") == "" && (chart.Text("name") == "" || chart.Text("repository") == "") {
		return nil, hint.Errorf("no file decides its chart")
	}
	if !spec.Get("patchesFrom").Empty() {
		install.UnknownValues(object, errors.New("airgap does not apply its patchesFrom"), out)
	}
	release := &helm.Install{
		Name:      object.Name,
		Namespace: cmp.Or(spec.Text("namespace"), object.Namespace),
		Values:    crossplaneValues(object, spec, env, out),
	}
	if url := chart.Text("url"); url != "" {
		release.Address = fetch.ChartAddress{Name: url, Version: chart.Text("version")}
		return release, nil
	}
	release.Address = fetch.ChartAddress{
		Repository: chart.Text("repository"),
		Name:       chart.Text("name"),
		Version:    chart.Text("version"),
	}
	release.Repoint = func(to helm.SiteChart, edits *source.Edits) {
		to.SetParts(chart.Get("repository"), chart.Get("name"), chart.Get("version"), edits.YAML(object.File))
		if to.PlainHTTP {
			edits.YAML(object.File).Put(spec, true, "plainHTTP")
		}
	}
	return release, nil
}

// crossplaneValues returns valuesFrom in order, then values, and then set.
func crossplaneValues(object *source.Installer, spec *yamldoc.Node, env *source.Env, out *source.Found) []helm.Values {
	values := helm.FromKeyRefs(env, object, spec.Get("valuesFrom"), out)
	values = append(values, helm.Inline(object.File, spec, "values"))
	for _, setting := range spec.Get("set").Items() {
		if setting.Get("valueFrom") != nil {
			values = append(values, helm.StandIn(setting.Text("name")))
		} else {
			values = append(values, helm.Set(object.File, setting.Text("name"), setting.Get("value")))
		}
	}
	return values
}
