package mirror_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/sync/errgroup"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// serve runs a server until the test ends, and returns its URL. Problems become the trip's warnings.
func (tr *trip) serve(opts mirror.ServeOptions, files ...string) (string, error) {
	ctx, cancel := context.WithCancel(context.Background())
	ready := make(chan string, 1)
	ended := make(chan error, 1)
	opts.Listen = cmp.Or(opts.Listen, "127.0.0.1:0")
	opts.OnReady = func(s mirror.Serving) { ready <- s.URL }
	opts.OnRequest = func(a mirror.Access) { tr.warn(a.Problem) }
	if opts.Mapping == nil {
		opts.Mapping = must(ref.NewMapping("reg.site", ""))
	}
	bundles := tr.open(files...)
	go func() { ended <- mirror.Serve(ctx, bundles, opts) }()
	select {
	case err := <-ended:
		cancel()
		return "", err
	case url := <-ready:
		tr.Cleanup(func() { cancel(); check(tr, <-ended) })
		return url, nil
	}
}

func request(method, url string, header ...string) (*http.Response, string, error) {
	req := must(http.NewRequest(method, url, nil))
	req.Close = true
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response, string(body), err
}

func TestServe(t *testing.T) {
	tr := newTrip(t)
	data := layer("data", 300_000)
	app := tr.seed("quay.io/acme/app:v1", data)
	tr.seed("quay.io/acme/app:v2")
	nginx := must(tr.source.Seed("nginx", registrytest.Image{Platforms: []string{"linux/amd64", "linux/arm64"}}))
	sbom := must(tr.source.Attach("quay.io/acme/app", app, "application/spdx+json", "{}"))
	sparse := mirror.WriteOptions{Platforms: platforms("amd64"), Sparse: true}
	must(tr.write("b.tar", sparse, "quay.io/acme/app:v1", "quay.io/acme/app:v2", "nginx"))
	url := must(tr.serve(mirror.ServeOptions{Mapping: must(ref.NewMapping("reg.site/k8s", ""))}, "b.tar"))

	host := strings.TrimPrefix(url, "http://") + "/k8s"
	tr.pullable(host, "quay.io/acme/app:v1", app)
	tr.pullable(host, "nginx", nginx, "amd64")
	const repo = "/v2/k8s/quay.io/acme/app"
	for _, c := range []struct {
		method, path, ranges string
		status               int
		want                 string
	}{
		{"GET", "/v2/", "", 200, "{}"},
		{"GET", "/v2/_catalog", "", 200, `["k8s/docker.io/library/nginx","k8s/quay.io/acme/app"]`},
		{"GET", repo + "/tags/list?n=1", "", 200, `"tags":["v1"]`},
		{"GET", repo + "/tags/list?last=v1", "", 200, `"tags":["v2"]`},
		{"GET", repo + "/tags/list?n=x", "", 400, "PAGINATION"},
		{"GET", repo + "/referrers/" + app, "", 200, sbom},
		{"GET", repo + "/referrers/" + app + "?artifactType=other", "", 200, `"manifests":[]`},
		{"GET", repo + "/blobs/" + digestOf(data), "bytes=1000-1099", 206, string(data.Bytes()[1000:1100])},
		{"GET", repo + "/blobs/" + digestOf(data), "bytes=999999-", 416, ""},
		{"GET", repo + "/blobs/sha256:../../etc", "", 404, "UNSUPPORTED"},
		{"GET", repo + "/blobs/sha256:abc", "", 400, "DIGEST_INVALID"},
		{"GET", "/v2/k8s/docker.io/library/nginx/blobs/" + digestOf(data), "", 404, "BLOB_UNKNOWN"},
		{"GET", "/v2/acme/app/manifests/v1?ns=quay.io", "", 200, digestOf(data)},
		{"GET", repo + "/manifests/v1?ns=quay.io", "", 200, digestOf(data)},
		{"GET", "/v2/acme/app/manifests/v1?ns=ghcr.io", "", 404, "ghcr.io/acme/app:v1 is not in the bundles"},
		{"GET", repo + "/manifests/v9", "", 404, "MANIFEST_UNKNOWN"},
		{"PUT", repo + "/manifests/v1", "", 405, "read-only"},
		{"POST", repo + "/blobs/uploads/", "", 405, "read-only"},
	} {
		response, body, err := request(c.method, url+c.path, "Range", c.ranges)
		check(t, err)
		if response.StatusCode != c.status || !strings.Contains(body, c.want) {
			t.Errorf("%s %s: got %d %.200q, want %d with %.80q", c.method, c.path, response.StatusCode, body, c.status,
				c.want)
		}
	}
	var group errgroup.Group
	want := string(data.Bytes())
	for range 200 {
		group.Go(func() error {
			_, body, err := request("GET", url+repo+"/blobs/"+digestOf(data))
			if err == nil && body != want {
				err = fmt.Errorf("got %d wrong bytes", len(body))
			}
			return err
		})
	}
	check(t, group.Wait())
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.warned("quay.io/acme/app:v9 is not in the bundles")
}

func TestServeWithTLSAndPasswords(t *testing.T) {
	tr := newTrip(t)
	want := tr.seed("quay.io/a/b:v1")
	must(tr.write("b.tar", mirror.WriteOptions{}, "quay.io/a/b:v1"))
	hash := must(bcrypt.GenerateFromPassword([]byte("secret"), bcrypt.MinCost))
	tr.put("htpasswd", fmt.Appendf(nil, "# nodes\r\nnode:%s\r\n", hash))
	opts := mirror.ServeOptions{CADir: tr.path("tls"), Htpasswd: tr.path("htpasswd")}
	var ca []byte
	for range 2 {
		host := strings.TrimPrefix(must(tr.serve(opts, "b.tar")), "https://")
		if ca != nil && !bytes.Equal(ca, tr.read("tls/ca.crt")) {
			t.Error("a restart has changed the CA")
		}
		ca = tr.read("tls/ca.crt")
		for _, login := range [][2]string{{"node", "secret"}, {"node", "wrong"}, {"other", "secret"}} {
			auths := fmt.Sprintf(`{"auths":{%q:{"username":%q,"password":%q}}}`, host, login[0], login[1])
			file := writeFile(t, "auth.json", auths)
			trust := mirror.ClientOptions{CAFiles: []string{tr.path("tls/ca.crt")}, AuthFiles: []string{file}}
			m, err := newClient(trust).Manifest(t.Context(), name(host+"/quay.io/a/b:v1"))
			if login == [2]string{"node", "secret"} {
				equal(t, fmt.Sprint("digest, with ", err), m.Digest, want)
			} else {
				fails(t, err, "401")
			}
		}
	}
	tr.put("htpasswd", []byte("node:$apr1$x$y\n"))
	_, err := tr.serve(mirror.ServeOptions{Htpasswd: tr.path("htpasswd")}, "b.tar")
	fails(t, err, "htpasswd:1", "htpasswd -B")
}

func TestServeNeverGivesAllOfADamagedBlob(t *testing.T) {
	tr := newTrip(t)
	large := layer("large", 1_000_000)
	small := layer("small", 1000)
	tr.seed("quay.io/a/b:v1", large, small)
	must(tr.write("b.tar", mirror.WriteOptions{}, "quay.io/a/b:v1"))
	tr.flip("b.tar", large)
	tr.flip("b.tar", small)
	blobs := must(tr.serve(mirror.ServeOptions{Distrust: true}, "b.tar")) + "/v2/quay.io/a/b/blobs/"
	if _, _, err := request("GET", blobs+digestOf(large)); err == nil {
		t.Error("the whole of a damaged blob was served")
	}
	response, _, _ := request("GET", blobs+digestOf(large), "Range", "bytes=0-9")
	equal(t, "status of a range", response.StatusCode, 500)
	response, _, _ = request("GET", blobs+digestOf(small))
	equal(t, "status of a small blob", response.StatusCode, 500)
}

// flip changes one bit of a layer in a bundle.
func (tr *trip) flip(file string, l registrytest.Layer) {
	data := tr.read(file)
	blob := l.Bytes()
	at := bytes.Index(data, blob)
	if at < 0 {
		tr.Fatalf("%s lacks the layer %s", file, l.Seed)
	}
	data[at+len(blob)/2] ^= 1
	tr.put(file, data)
}
