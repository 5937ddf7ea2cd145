package mirror_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// rehearse serves a bundle of one image with missed.txt as its record, and returns the server's address on loopback.
func (tr *trip) rehearse(opts mirror.ServeOptions, pullThrough ...string) string {
	tr.seed("quay.io/acme/operator:1")
	must(tr.write("b.tar", mirror.WriteOptions{}, "quay.io/acme/operator:1"))
	opts.Rehearsal = mirror.Rehearsal{
		Record:      tr.path("missed.txt"),
		PullThrough: pullThrough,
		Client:      newClient(tr.client),
	}
	address := must(url.Parse(must(tr.serve(opts, "b.tar"))))
	tr.source.Requests()
	return "127.0.0.1:" + address.Port()
}

// missed returns the lines of the record after its first.
func (tr *trip) missed() string {
	_, lines, _ := strings.Cut(string(tr.read("missed.txt")), "\n")
	return strings.Join(strings.Fields(lines), " ")
}

func (tr *trip) wantStatus(host, path string, want int, header ...string) {
	tr.Helper()
	response, body, err := request(http.MethodGet, "http://"+host+path, header...)
	check(tr, err)
	if response.StatusCode != want {
		tr.Errorf("%s: got %d %.200q, want %d", path, response.StatusCode, body, want)
	}
}

func TestRehearsalRecordsEachImageOnce(t *testing.T) {
	tr := newTrip(t)
	twoPlatforms := registrytest.Image{Platforms: []string{"linux/amd64", "linux/arm64"}}
	operand := must(tr.source.Seed("ghcr.io/acme/operand:2", twoPlatforms))
	pin := tr.seed("ghcr.io/acme/job:1")
	newer := tr.seed("quay.io/acme/operator:2")
	tr.seed("quay.io/acme/operator:3")
	host := tr.rehearse(mirror.ServeOptions{}, "ghcr.io/*", "quay.io/acme/operator:2")

	tr.pullable(host, "ghcr.io/acme/operand:2", operand)
	tr.pullable(host, "ghcr.io/acme/operand:2", operand)
	tr.pullable(host, "ghcr.io/acme/job@"+pin, pin)
	tr.pullable(host, "quay.io/acme/operator:2", newer)
	tr.wantStatus(host, "/v2/quay.io/acme/operator/manifests/1", 200)
	tr.wantStatus(host, "/v2/quay.io/acme/operator/manifests/3", 404)
	tr.wantStatus(host, "/v2/ghcr.io/acme/nowhere/manifests/1", 404)
	tr.wantStatus(host, "/v2/ghcr.io/acme/job/manifests/"+strings.Replace(pin, ":", "-", 1)+".sig", 404)
	tr.wantStatus(host, "/v2/ghcr.io/acme/job/manifests/two%0Alines", 404)
	tr.wantStatus(host, "/v2/airgap-sparse/manifests/loaded", 404)
	tr.wantStatus(host, "/v2/ghcr.io/airgap/check/manifests/latest", 404)
	tr.wantStatus(host, "/v2/ghcr.io/acme/job/tags/list", 200)
	tr.wantStatus(host, "/v2/quay.io/acme/other/tags/list", 404)

	equal(t, "the record", tr.missed(), "ghcr.io/acme/operand:2 ghcr.io/acme/job@"+pin+
		" quay.io/acme/operator:2 quay.io/acme/operator:3 ghcr.io/acme/nowhere:1")
}

func TestRehearsalNamesImagesAsTheInstallDoes(t *testing.T) {
	tr := newTrip(t)
	tr.put("missed.txt", []byte("# from yesterday\r\nquay.io/acme/old:1"))
	host := tr.rehearse(mirror.ServeOptions{Mapping: must(ref.NewMapping("reg.site/k8s", ""))})
	for _, path := range []string{
		"/v2/acme/old/manifests/1?ns=quay.io",
		"/v2/library/mirrored/manifests/1?ns=docker.io",
		"/v2/k8s/quay.io/acme/by-rule/manifests/1?ns=quay.io",
		"/v2/k8s/quay.io/acme/rewritten/manifests/1?ns=reg.site",
		"/v2/acme/unknown/manifests/1",
	} {
		tr.wantStatus(host, path, 404)
	}
	equal(t, "the record", tr.missed(), "quay.io/acme/old:1 docker.io/library/mirrored:1 "+
		"quay.io/acme/by-rule:1 quay.io/acme/rewritten:1 ${REGISTRY}/acme/unknown:1")
	equal(t, "requests upstream", len(tr.source.Requests()), 0)
}

func TestRehearsalPassesARangeThroughInOneRequest(t *testing.T) {
	tr := newTrip(t)
	data := layer("data", 300_000)
	tr.seed("ghcr.io/acme/app:1", data)
	host := tr.rehearse(mirror.ServeOptions{}, "ghcr.io/*")
	blob := "/v2/ghcr.io/acme/app/blobs/" + digestOf(data)
	tr.wantStatus(host, blob, 404) // no image has led to it yet
	tr.wantStatus(host, "/v2/ghcr.io/acme/app/manifests/1", 200)

	_, body, err := request(http.MethodGet, "http://"+host+blob, "Range", "bytes=1000-")
	check(t, err)
	equal(t, "the range is right", body == string(data.Bytes()[1000:]), true)
	equal(t, "requests for the blob", count(tr.source.Requests(), "/blobs/"), 1)
}

func TestRehearsalLendsLoginsOnlyToKnownClients(t *testing.T) {
	hash := must(bcrypt.GenerateFromPassword([]byte("secret"), bcrypt.MinCost))
	passwords := writeFile(t, "htpasswd", fmt.Sprintf("node:%s\n", hash))
	login := "Basic " + base64.StdEncoding.EncodeToString([]byte("node:secret"))
	for name, c := range map[string]struct {
		opts   mirror.ServeOptions
		login  string
		status int
	}{
		"on loopback":       {status: 200},
		"open to all":       {opts: mirror.ServeOptions{Listen: ":0"}, status: 500},
		"with the login":    {opts: mirror.ServeOptions{Listen: ":0", Htpasswd: passwords}, login: login, status: 200},
		"without the login": {opts: mirror.ServeOptions{Listen: ":0", Htpasswd: passwords}, status: 401},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTrip(t, registrytest.Options{Auth: registrytest.Basic})
			tr.seed("ghcr.io/acme/private:1")
			host := tr.rehearse(c.opts, "ghcr.io/*")
			tr.wantStatus(host, "/v2/ghcr.io/acme/private/manifests/1", c.status, "Authorization", c.login)
		})
	}
}

func TestRehearsalAddsOnlyToAList(t *testing.T) {
	tr := newTrip(t)
	tr.rehearse(mirror.ServeOptions{})
	tr.put("pod.yaml", []byte("kind: Pod\n"))
	for _, file := range []string{"pod.yaml", "b.tar"} {
		_, err := tr.serve(mirror.ServeOptions{Rehearsal: mirror.Rehearsal{Record: tr.path(file)}}, "b.tar")
		fails(t, err, "is not a list of images")
	}
}
