package fetch_test

import (
	"cmp"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const webVersions = `
-- a/Chart.yaml --
{name: web, version: 1.0.0}
-- b/Chart.yaml --
{name: web, version: 1.1.0+build}
-- c/Chart.yaml --
{name: web, version: 2.0.0-rc.1}
`

func web(repository, version string) fetch.ChartAddress {
	return fetch.ChartAddress{Repository: repository, Name: "web", Version: version}
}

func TestVersionsAreChosenAsHelmDoes(t *testing.T) {
	repository := scantest.NewServer(t).Charts("stable", webVersions)
	registry := startRegistry(t)
	for _, version := range []string{"1.0.0", "1.1.0+build", "2.0.0-rc.1"} {
		must(registry.PushChart("stable", registrytest.Chart{Name: "web", Version: version}))
	}
	f := connected(t)
	for _, from := range []string{repository, "oci://" + registry.Host + "/stable"} {
		for asked, want := range map[string]string{
			"":            "1.1.0_build",
			"1.0.0":       "1.0.0",
			"1.1.0+build": "1.1.0_build",
			"~1.0":        "1.0.0",
			">=1.0.0-0":   "2.0.0-rc.1",
		} {
			name := must(f.Chart(t.Context(), web(from, asked))).Ref
			equal(t, from+" at "+asked, name.Path+":"+name.Tag, "stable/web:"+want)
		}
		_, err := f.Chart(t.Context(), web(from, "3.x"))
		fails(t, err, "none of its 3 versions is 3.x")
	}
}

func TestEachChartIsFetchedOnce(t *testing.T) {
	server := scantest.NewServer(t)
	repository := server.Charts("stable", webVersions)
	requests := func() string {
		f := connected(t)
		for _, version := range []string{"1.0.0", "1.0.x"} {
			must(f.Chart(t.Context(), web(repository, version)))
		}
		return strings.Join(server.Requests(), " ")
	}
	equal(t, "first run", requests(), "/stable/index.yaml /stable/web-1.0.0.tgz")
	equal(t, "second run", requests(), "/stable/index.yaml")

	for _, entry := range must(filepath.Glob(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "airgap", "blobs", "*"))) {
		equal(t, "damage", os.WriteFile(entry, []byte("damaged"), 0o600), nil)
	}
	equal(t, "with a damaged cache", requests(), "/stable/index.yaml /stable/web-1.0.0.tgz")
}

func TestAnArchiveMustMatchItsIndex(t *testing.T) {
	server := scantest.NewServer(t)
	repository := server.Charts("stable", webVersions)
	server.File("stable/web-1.0.0.tgz", string(registrytest.Chart{Name: "web", Version: "1.0.0"}.Archive()))
	_, err := connected(t).Chart(t.Context(), web(repository, "1.0.0"))
	fails(t, err, "does not match the digest")
}

func TestProvenanceIsTakenWhereThereIsOne(t *testing.T) {
	server := scantest.NewServer(t)
	repository := server.Charts("stable", webVersions)
	server.File("stable/web-1.0.0.tgz.prov", "signed")
	server.File("stable/web-2.0.0-rc.1.tgz.prov", "<html>No such page</html>")
	f := connected(t)
	for version, want := range map[string]string{"1.0.0": "signed", "1.1.0+build": "", "2.0.0-rc.1": ""} {
		chart := must(f.Chart(t.Context(), web(repository, version)))
		equal(t, version, string(must(f.Provenance(t.Context(), chart.Ref))), want)
	}
}

func TestADemandForALoginDoesNotMeanNoProvenance(t *testing.T) {
	repository := must(url.Parse(scantest.NewServer(t).Charts("stable", webVersions)))
	for status, wantsError := range map[int]bool{
		http.StatusUnauthorized:      true,
		http.StatusProxyAuthRequired: true,
		http.StatusForbidden:         false,
	} {
		front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, ".prov") {
				w.WriteHeader(status)
				return
			}
			httputil.NewSingleHostReverseProxy(repository).ServeHTTP(w, r)
		}))
		t.Cleanup(front.Close)
		f := connected(t)
		chart := must(f.Chart(t.Context(), web(front.URL, "1.0.0")))
		if _, err := f.Provenance(t.Context(), chart.Ref); (err != nil) != wantsError {
			t.Errorf("for status %d, the error is %v", status, err)
		}
	}
}

func TestARewrittenAddressLeadsToTheSameChart(t *testing.T) {
	repository := scantest.NewServer(t).Charts("stable", webVersions)
	chart := must(connected(t).Chart(t.Context(), web(repository, "1.0.0")))
	site := inSite(t, mirror.WriteOptions{Charts: []mirror.Chart{
		{Name: chart.Name, Version: chart.Version, Source: chart.Source, Archive: chart.Archive, Ref: chart.Ref},
	}})
	rewritten := "oci://reg.site/k8s/" + ref.HostPath(chart.Ref.Host) + "/stable"
	for _, from := range []string{rewritten, repository} {
		found := must(site.Chart(t.Context(), web(from, "1.x")))
		equal(t, from, found.Ref, chart.Ref)
		equal(t, "lacked", site.Lacks(found), false)
	}
}

func TestHelmsLoginGoesOnlyWhereHelmSendsIt(t *testing.T) {
	archive := registrytest.Chart{Name: "web", Version: "1.0.0"}.Archive()
	var loginsElsewhere atomic.Int32
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			loginsElsewhere.Add(1)
		}
		_, _ = w.Write(archive)
	}))
	defer other.Close()

	for name, c := range map[string]struct {
		archiveHost     string
		passCredentials bool
		want            int32
	}{
		"on its own host":         {},
		"on another host":         {archiveHost: other.URL},
		"with --pass-credentials": {archiveHost: other.URL, passCredentials: true, want: 1},
	} {
		t.Run(name, func(t *testing.T) {
			own := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if _, password, _ := r.BasicAuth(); password != "secret" {
					w.WriteHeader(http.StatusUnauthorized)
				} else if r.URL.Path == "/charts/index.yaml" {
					const index = "entries: {web: [{version: 1.0.0, urls: [%q]}]}"
					fmt.Fprintf(w, index, cmp.Or(c.archiveHost, "https://"+r.Host)+"/files/web.tgz")
				} else {
					_, _ = w.Write(archive)
				}
			}))
			defer own.Close()
			addHelmRepository(t, own, c.passCredentials)

			loginsElsewhere.Store(0)
			must(connected(t).Chart(t.Context(), web("corp", "1.0.0")))
			equal(t, "logins that the other host saw", loginsElsewhere.Load(), c.want)
			must(connected(t).Chart(t.Context(), web(own.URL+"/charts", "1.0.0")))
			_, err := connected(t).File(t.Context(), own.URL+"/charts/index.yaml")
			fails(t, err, "certificate")
		})
	}
}

// addHelmRepository writes what 'helm repo add corp' does, with a login and the server's CA.
func addHelmRepository(t *testing.T, server *httptest.Server, passCredentials bool) {
	home := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HELM_CONFIG_HOME", home)
	t.Setenv("HELM_REPOSITORY_CONFIG", "")
	ca := filepath.Join(home, "ca.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	equal(t, "CA", os.WriteFile(ca, certificate, 0o600), nil)
	const list = "repositories: [{name: corp, url: %q, username: me, password: secret, caFile: %q, " +
		"pass_credentials_all: %t}]"
	text := fmt.Appendf(nil, list, server.URL+"/charts", ca, passCredentials)
	equal(t, "list", os.WriteFile(filepath.Join(home, "repositories.yaml"), text, 0o600), nil)
}
