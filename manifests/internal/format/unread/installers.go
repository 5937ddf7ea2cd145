package unread

import (
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// otherInstallers are the objects that install from elsewhere, and that airgap does not follow. Each has the field of
// its spec that says what it installs, by its API group and kind.
var otherInstallers = map[string]string{
	"helm.fluxcd.io/HelmRelease":                   "chart",
	"config.projectsveltos.io/ClusterProfile":      "helmCharts",
	"config.projectsveltos.io/Profile":             "helmCharts",
	"kappctrl.k14s.io/App":                         "fetch",
	"packaging.carvel.dev/PackageInstall":          "packageRef",
	"apps.open-cluster-management.io/Subscription": "channel",
}

// readInstaller leaves the object to be searched as well.
func readInstaller(file *source.File, object *yamldoc.Node, out *source.Found) bool {
	group, _, _ := strings.Cut(object.Text("apiVersion"), "/")
	field, isKnown := otherInstallers[group+"/"+object.Text("kind")]
	var what string
	switch {
	case isKnown && !object.Get("spec", field).Empty():
		what = "this " + object.Text("kind")
	case group == "" && isHelmsmans(object):
		what = "Helmsman"
	default:
		return false
	}
	out.Gapf(record.GapSourceMissing, file.Origin(object.Line(), "", ""),
		"airgap does not follow what %s installs, so those images are not listed", what).
		WithFix("name its charts, with their values, in a helmfile among the inputs; then accept this gap")
	return false
}

func isHelmsmans(root *yamldoc.Node) bool {
	if root.Get("helmRepos") == nil && root.Get("namespaces") == nil {
		return false
	}
	for _, app := range root.Get("apps").Entries() {
		if app.Text("chart") != "" {
			return true
		}
	}
	return false
}
