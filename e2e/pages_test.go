//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

var tagRequest = regexp.MustCompile(`^/v2/(.+)/manifests/([\w.-]+)$`)

// startInternet returns a registry that has a stand-in for any tag that it is asked for, other than a signature's.
func (w *workspace) startInternet() *registrytest.Registry {
	var internet *registrytest.Registry
	pushIfAbsent := func(repository, tag string) {
		if strings.HasPrefix(tag, "sha256-") || internet.Digest(repository, tag) != "" {
			return
		}
		image := registrytest.Image{Platforms: []string{"linux/amd64", "linux/arm64", "windows/amd64:10.0.20348.1"}}
		if _, err := internet.Push(repository, tag, image); err != nil {
			w.t.Error(err)
		}
	}
	wrap := func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			if match := tagRequest.FindStringSubmatch(r.URL.Path); match != nil {
				pushIfAbsent(match[1], match[2])
			}
			next.ServeHTTP(out, r)
		})
	}
	internet, err := registrytest.Start(registrytest.Options{Wrap: wrap})
	w.check(err)
	w.t.Cleanup(internet.Close)
	return internet
}

// prelude makes airgap fetch from the stand-in for the internet. doctor exits 1 when it finds the problem
// that it is shown.
const prelude = `exec 2>&1
internet=%s
airgap() {
  case $1 in
    scan | bundle | catalog) command airgap "$@" --source-mirror "*=$internet" ;;
    doctor) code=0; command airgap "$@" || code=$?; [ $code = 1 ] ;;
    *) command airgap "$@" ;;
  esac
}
`

var fencedBlock = regexp.MustCompile("(?ms)^```(\\w*) ?(\\S*)\n(.*?)^```$")

// runPage runs a page's sh blocks as one script, checks its text blocks against the output, and returns that.
// A block with a file's name after its language is that file.
func (w *workspace) runPage(page string, internet *registrytest.Registry, site *registry, stage staging) string {
	w.t.Helper()
	downloads := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(out, download)
	}))
	defer downloads.Close()
	charts := httptest.NewServer(http.FileServer(http.Dir(w.path("served"))))
	defer charts.Close()
	hosts := strings.NewReplacer(
		"https://charts.example", charts.URL,
		"reg.site:5000", site.host,
		"harbor.site", site.host,
		"https://downloads.example", downloads.URL,
	)
	standIns := strings.NewReplacer(stage.replace...)

	var script, shown string
	for _, block := range fencedBlock.FindAllStringSubmatch(w.read(filepath.Join(checkout, page)), -1) {
		language, name, content := block[1], block[2], block[3]
		switch {
		case language == "sh":
			script += hosts.Replace(standIns.Replace(content))
		case language == "text":
			shown += hosts.Replace(content)
		case name != "":
			w.write(name, hosts.Replace(standIns.Replace(content)))
		}
	}
	if script == "" {
		w.t.Fatal("the page has no commands")
	}
	w.write("ca.crt", w.read(site.caFile))
	folders := []string{folderOf(w.t, "airgap"), folderOf(w.t, "helm"), folderOf(w.t, "syft/syft"), "/usr/bin", "/bin"}
	path := strings.Join(folders, ":")
	w.env = append(w.env, "SSL_CERT_FILE="+site.caFile, "PATH="+path)
	script = fmt.Sprintf(prelude, internet.Host) + hosts.Replace(stage.before) + script
	output := w.run("bash", "-exo", "pipefail", "-c", script)
	w.wantShownLines(output, shown)
	return output
}

// wantShownLines checks that each line which a page shows is in the output. "…" ends a line that goes on.
func (w *workspace) wantShownLines(output, shown string) {
	w.t.Helper()
	for line := range strings.Lines(shown) {
		start, _, _ := strings.Cut(line, "…")
		if !strings.Contains("\n"+output, "\n"+start) {
			w.t.Errorf("the page shows %q, and the output is:\n%s", line, output)
		}
	}
}
