package chartobjects

import (
	"cmp"

	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

func readHelmChartProxy(object *source.Installer, _ *source.Env, _ *source.Found) (*helm.Install, error) {
	spec := object.Node.Get("spec")
	if spec.Get("chartName").Empty() || spec.Get("repoURL").Empty() {
		return nil, nil //nolint:nilnil // it is a patch of another
	}
	repoint := func(to helm.SiteChart, edits *source.Edits) {
		to.SetParts(spec.Get("repoURL"), spec.Get("chartName"), spec.Get("version"), edits.YAML(object.File))
		to.ReportPlainHTTP(object.Origin, "Cluster API", edits)
	}
	return &helm.Install{
		Address: fetch.ChartAddress{
			Repository: spec.Text("repoURL"),
			Name:       spec.Text("chartName"),
			Version:    spec.Text("version"),
		},
		Repoint:   repoint,
		Name:      cmp.Or(spec.Text("releaseName"), object.Name),
		Namespace: spec.Text("namespace"),
		// The template is filled in from each cluster that the proxy selects.
		Values: []helm.Values{helm.Text(object.File, spec, "valuesTemplate").Unfilled(install.Action)},
	}, nil
}
