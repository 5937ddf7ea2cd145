package scantest

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
)

// The images of the chart "web" in its version 1.0.0. Metrics is off by default.
const (
	Web     = "ghcr.io/acme/web:1.0.0"
	Metrics = "quay.io/acme/exporter:0.9.0"
)

// webChart has FOLDER and VERSION to be filled in. With "hook: true" it has
// an image that no value moves.
const webChart = `
-- FOLDER/Chart.yaml --
{apiVersion: v2, name: web, version: VERSION, appVersion: VERSION}
-- FOLDER/values.yaml --
image: {repository: ghcr.io/acme/web, tag: ""}
metrics: {enabled: false, image: "quay.io/acme/exporter:0.9.0"}
hook: false
host: ""
-- FOLDER/values-metrics.yaml --
metrics: {enabled: true}
-- FOLDER/templates/pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - {name: web, image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"}
    {{- if .Values.metrics.enabled }}
    - {name: metrics, image: "{{ .Values.metrics.image }}"}
    {{- end }}
    {{- if .Values.hook }}
    - {name: hook, image: "busybox:1.36"}
    {{- end }}
`

// WebChart returns the chart "web" in a folder, as a txtar archive.
func WebChart(folder, version string) string {
	return strings.NewReplacer("FOLDER", folder, "VERSION", version).Replace(webChart)
}

// Platform is a GitOps repository in the working folder, and the server that it gets its charts from.
type Platform struct {
	*Server
	// Repository has the chart "web" in the versions 1.0.0 and 2.0.0. Parent is where that chart is in Site.
	Repository, Parent string
}

// NewPlatform starts the server.
func NewPlatform(t *testing.T) Platform {
	t.Helper()
	server := NewServer(t)
	host := strings.ReplaceAll(strings.TrimPrefix(server.URL, "http://"), ":", "_")
	return Platform{
		Server:     server,
		Repository: server.Charts("charts", WebChart("1", "1.0.0")+WebChart("2", "2.0.0")),
		Parent:     Site + "/" + host + "/charts",
	}
}

// Origin is the Git remote of a Platform's checkout.
const Origin = "ssh://git@git.site/platform.git"

// Scan makes a checkout with the files of a txtar archive, and scans it. In them, $CHARTS stands for Repository, and
// $ORIGIN for Origin.
func (p Platform) Scan(archive string) Result {
	p.t.Helper()
	return Scan(p.t, p.checkOut(archive))
}

// ScanOptional is Scan with the images of features that are off.
func (p Platform) ScanOptional(archive string) Result {
	p.t.Helper()
	options := p.checkOut(archive)
	options.Optional = true
	return Scan(p.t, options)
}

// checkOut returns the options to scan the checkout with.
func (p Platform) checkOut(archive string) manifests.Options {
	p.t.Helper()
	archive += "\n-- .git/HEAD --\nref: refs/heads/main\n-- .git/config --\n[remote \"origin\"]\n\turl = $ORIGIN\n"
	Files(p.t, strings.NewReplacer("$CHARTS", p.Repository, "$ORIGIN", Origin).Replace(archive))
	options := p.Options()
	options.Mapping = siteMapping(p.t)
	options.GitServer = GitServer
	return options
}

// Cross checks that the scan has found exactly some images, and that a rewrite leaves nothing pointing outside.
// It gives the installers a registry without TLS, and a Git server.
func (r Result) Cross(images ...string) Rewritten {
	r.t.Helper()
	r.WantImages(images...)
	plan := r.Plan()
	plan.Sources.PlainHTTP = true
	plan.Sources.GitServer = GitServer
	rewritten := r.RewriteWith(plan)
	if len(rewritten.Gaps) > 0 {
		r.t.Errorf("got the gaps %q", rewritten.Gaps)
	}
	return rewritten
}

// GitServer is the one that Cross moves repositories to.
const GitServer = "https://git.site/mirrors"
