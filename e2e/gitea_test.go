//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// giteaConfig takes a port. It keeps Gitea on loopback.
const giteaConfig = `RUN_USER = nobody
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[1]s
ROOT_URL = http://127.0.0.1:%[1]s/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`

// TestGiteaAsTheSite uses a private organization of Gitea as a chart repository, and then as the site's registry.
func TestGiteaAsTheSite(t *testing.T) {
	needRoot(t)
	w := newWorkspace(t)
	gitea := w.startGitea()
	w.postToGitea(gitea, "/api/v1/orgs", "application/json", []byte(`{"username": "k8s", "visibility": "private"}`))
	chart := registrytest.Chart{Name: "web", Version: "1.0.0", Image: "quay.io/acme/web:1"}
	w.postToGitea(gitea, "/api/packages/k8s/helm/api/charts", "application/gzip", chart.Archive())
	repository := "http://" + gitea.host + "/api/packages/k8s/helm"
	w.run("helm", "repo", "add", "corp", repository, "--username", siteUser, "--password", sitePassword)

	upstream := w.startUpstream(registrytest.Options{})
	image := twoPlatforms
	image.Layers = []registrytest.Layer{{Seed: "shared", Size: 2 << 20}}
	index := w.seed(upstream, chart.Image, image)
	_, err := upstream.Attach("quay.io/acme/web", index, "application/spdx+json", "{}")
	w.check(err)
	w.bundleFrom(upstream.Host, "--chart", "corp/web", "-o", "site.tar")

	registry := gitea.host + "/k8s"
	inSite := func(args ...string) string {
		return w.run("airgap", followedBy(args, "--registry", registry, "--authfile", gitea.authFile)...)
	}
	wantContains(t, inSite("load", "site.tar", "--chunk-size", "1MiB"), "loaded 1 image")
	wantContains(t, inSite("load", "site.tar", "--deep"), "no change")
	inSite("check", "--chart", "corp/web", "--bundle", "site.tar", "--deep")
	w.setenv("DOCKER_CONFIG=" + filepath.Dir(gitea.authFile))
	w.run("crane", "validate", "--remote", registry+"/"+chart.Image)
	w.setenv("HELM_REGISTRY_CONFIG=" + gitea.authFile)
	wantContains(t, w.run("helm", "template", "oci://"+registry+"/charts/web", "--plain-http"), chart.Image)

	inSite("inventory", "-o", "have.json")
	w.seed(upstream, "quay.io/acme/api:1", image)
	w.bundleFrom(upstream.Host, "--image", "quay.io/acme/api:1", "--since", "have.json", "-o", "delta.tar")
	if size := len(w.read("delta.tar")); size > 1<<20 {
		t.Errorf("the delta has %d bytes, so it carries a layer that the site has", size)
	}
	inSite("load", "delta.tar")
	wantContains(t, inSite("prune", "site.tar", "--keep", "delta.tar", "--yes"), "deleted 4 of 4")
	wantContains(t, inSite("prune", "site.tar", "--keep", "delta.tar"), "nothing to delete")
	w.run("crane", "validate", "--remote", registry+"/quay.io/acme/api:1")
}

// startGitea runs it as nobody, since it refuses root. So the program is copied to where that user can read it.
func (w *workspace) startGitea() *registry {
	w.t.Helper()
	home, err := os.MkdirTemp("", "gitea")
	w.check(err)
	w.t.Cleanup(func() { _ = os.RemoveAll(home) })
	server := &registry{host: freeAddress(w.t)}
	_, port, _ := net.SplitHostPort(server.host)
	w.write(home+"/custom/conf/app.ini", fmt.Sprintf(giteaConfig, port))
	w.run("cp", tool(w.t, "gitea/gitea"), home)
	w.run("chown", "-R", "nobody", home)

	gitea := []string{
		"--reuid=nobody", "--regid=nogroup", "--clear-groups", "--reset-env", "--pdeathsig=keep",
		"env", "--chdir=" + home, "HOME=" + home, home + "/gitea",
	}
	w.run("setpriv", followedBy(gitea, "migrate")...)
	w.run("setpriv", followedBy(gitea, "admin", "user", "create", "--username", siteUser, "--password", sitePassword,
		"--email", "site@example.test", "--must-change-password=false")...)
	server.daemon = w.startAs("gitea", "setpriv", followedBy(gitea, "web"))
	waitForPort(w.t, server.host)

	logins := fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, server.host, encodedSiteLogin())
	server.authFile = w.write("logins/config.json", logins)
	return server
}

func (w *workspace) postToGitea(gitea *registry, path, contentType string, body []byte) {
	w.t.Helper()
	address := url.URL{Scheme: "http", User: url.UserPassword(siteUser, sitePassword), Host: gitea.host, Path: path}
	response, err := http.Post(address.String(), contentType, bytes.NewReader(body))
	w.check(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusCreated {
		w.t.Fatalf("%s: %s", path, response.Status)
	}
}
