package argocd

// This file points a source at the site, and has Argo CD accept it there.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// repointChart keeps the form of the source: a registry with no scheme and a chart, or the chart's whole address.
func (s *appSource) repointChart(to helm.SiteChart, edits *source.Edits) {
	address := to.URL()
	if s.namesChartApart() {
		address = to.Parent
		edits.YAML(s.File).Set(s.node.Get("chart"), to.Name)
	}
	to.SetVersion(s.node.Get("targetRevision"), edits.YAML(s.File))
	s.setURL(s.node.Get("repoURL"), address, to.PlainHTTP, edits)
}

func (s *appSource) setURL(url *yamldoc.Node, address string, plainHTTP bool, edits *source.Edits) {
	edits.YAML(s.File).Set(url, address)
	s.allow(address, edits)
	if plainHTTP && len(s.env.Roots) > 0 && !s.hasPlainHTTPSecret() {
		s.addPlainHTTPSecrets(edits)
	}
}

// allow adds an address to the sources that the Application's project permits.
func (s *appSource) allow(address string, edits *source.Edits) {
	name := s.spec.Text("project")
	project, err := install.Find(s.env, s.Installer, install.Reference{Kind: "AppProject", Name: name})
	if err != nil {
		if name != "default" && name != "" {
			edits.Notef(source.Info, "the AppProject %s must allow the site's addresses in its sourceRepos", name)
		}
		return
	}
	permits := func(pattern string) bool { return glob.New(pattern).Match(address) }
	if !slices.ContainsFunc(project.Node.Get("spec", "sourceRepos").Texts(), permits) {
		edits.YAML(project.File).Include(project.Node, address, "spec", "sourceRepos")
	}
}

func (s *appSource) hasPlainHTTPSecret() bool {
	return slices.ContainsFunc(s.env.SoFar.Objects, func(object *source.Object) bool {
		if object.Kind != "Secret" || !strings.Contains(object.File.Text, "insecureOCIForceHttp") {
			return false
		}
		return strings.Contains(object.Node.Text("stringData", "url"), s.env.Mapping.Host())
	})
}

const secretsName = "airgap-repositories.yaml"

// plainHTTPSecret is a template for every repository whose address starts with its url.
const plainHTTPSecret = `---
apiVersion: v1
kind: Secret
metadata:
  name: airgap-registry-%s
  namespace: %s
  labels:
    argocd.argoproj.io/secret-type: repo-creds
stringData:
  type: %[1]s
  url: %[3]s
  enableOCI: "%[4]t"
  insecureOCIForceHttp: "true"
`

// addPlainHTTPSecrets writes a file at the top of the inputs, since Argo CD has this setting only in a Secret.
func (s *appSource) addPlainHTTPSecrets(edits *source.Edits) {
	folder := s.env.Roots[0]
	if source.IsFile(folder.Path) {
		folder = folder.Parent()
	}
	host := s.env.Mapping.Host()
	namespace := strconv.Quote(cmp.Or(s.Namespace, "argocd"))
	text := "# Written by airgap. It lets Argo CD reach the site's registry without TLS.\n" +
		fmt.Sprintf(plainHTTPSecret, "helm", namespace, strconv.Quote(host+"/"), true) +
		fmt.Sprintf(plainHTTPSecret, "oci", namespace, strconv.Quote("oci://"+host+"/"), false)
	file := folder.Child(secretsName)
	edits.Created = append(edits.Created, source.Created{Input: file, Text: text})
	edits.Notef(source.Warning, "Argo CD uses plain HTTP only for a registry that a Secret names").
		WithFix("apply %s, or have an Application do so", file.Label())
}
