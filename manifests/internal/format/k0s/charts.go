package k0s

import (
	"errors"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// readCharts asks for the charts that k0s installs.
func (c config) readCharts(out *source.Found) {
	extension := c.get("spec", "extensions", "helm")
	for _, chart := range extension.Get("charts").Items() {
		installer := source.NewEntry(c.file, chart, "k0s's chart", chart.Text("name"))
		address, err := addressOf(chart, extension.Get("repositories"))
		if err != nil {
			install.Missing(installer, err, out)
			continue
		}
		out.Taken = append(out.Taken, chart.Get("chartname"))
		out.Ask(&helm.Install{
			Installer: installer,
			Address:   address,
			Name:      chart.Text("name"),
			Namespace: chart.Text("namespace"),
			Values:    []helm.Values{helm.Text(c.file, chart, "values")},
			Repoint: func(to helm.SiteChart, edits *source.Edits) {
				edits.YAML(c.file).Set(chart.Get("chartname"), to.URL())
				to.SetVersion(chart.Get("version"), edits.YAML(c.file))
				to.ReportPlainHTTP(installer.Origin, "k0s", edits)
			},
		})
	}
}

// addressOf reads a chartname, which is a URL, REPOSITORY/NAME, or a path on the controllers.
func addressOf(chart, repositories *yamldoc.Node) (fetch.ChartAddress, error) {
	address := fetch.ChartAddress{Name: chart.Text("chartname"), Version: chart.Text("version")}
	if strings.Contains(address.Name, "://") {
		return address, nil
	}
	alias, name, _ := strings.Cut(address.Name, "/")
	for _, repository := range repositories.Items() {
		if repository.Text("name") == alias {
			address.Repository = repository.Text("url")
			address.Name = name
			return address, nil
		}
	}
	return address, errors.New(address.Name + " is in no repository that the config names")
}
