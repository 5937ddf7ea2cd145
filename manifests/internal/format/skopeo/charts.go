package skopeo

import (
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/request/wanted"
)

func isListOfCharts(root *yamldoc.Node) bool {
	for key := range root.Entries() {
		if key.Value != "repositories" && key.Value != "chartURLs" {
			return false
		}
	}
	for _, repository := range root.Get("repositories").Entries() {
		if repository.Get("repoURL") != nil && repository.Get("charts").Is(yamldoc.Map) {
			return true
		}
	}
	return root.Get("chartURLs").Is(yamldoc.List)
}

func (l list) readCharts(root *yamldoc.Node) {
	for _, repository := range root.Get("repositories").Entries() {
		for name, versions := range repository.Get("charts").Entries() {
			address := fetch.ChartAddress{Repository: repository.Text("repoURL"), Name: name.Value}
			if versions.Empty() {
				l.Chart(wanted.Chart{Address: address}, name.Value, name)
			}
			for _, version := range versions.Items() {
				address.Version = version.Value
				l.Chart(wanted.Chart{Address: address}, name.Value, version)
			}
		}
	}
	for _, url := range root.Get("chartURLs").Items() {
		l.Chart(wanted.Chart{Address: fetch.ChartAddress{Name: url.Value}}, redact.Address(url.Value), url)
	}
}
