package mirror_test

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fails checks that err has every one of the given phrases.
func fails(t testing.TB, err error, phrases ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error; want one with %q", phrases)
	}
	for _, phrase := range phrases {
		if !strings.Contains(hint.Text(err), phrase) {
			t.Fatalf("the error lacks %q:\n%v", phrase, err)
		}
	}
}

func start(t testing.TB, opts registrytest.Options) *registrytest.Registry {
	r := must(registrytest.Start(opts))
	t.Cleanup(r.Close)
	return r
}

func name(s string) ref.Ref { return must(ref.Parse(s)) }

func newClient(opts mirror.ClientOptions) *mirror.Client {
	opts.Isolated = true
	return must(mirror.NewClient(opts))
}

func writeFile(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

func TestClientReads(t *testing.T) {
	t.Parallel()
	for _, auth := range []registrytest.Auth{registrytest.Basic, registrytest.Token} {
		r := start(t, registrytest.Options{TLS: true, Auth: auth})
		layer := registrytest.Layer{Seed: "a", Size: 100}
		want := must(r.Seed("quay.io/acme/api:v1", registrytest.Image{Layers: []registrytest.Layer{layer}}))
		client := newClient(mirror.ClientOptions{
			CAFiles:       []string{r.CAFile},
			AuthFiles:     []string{r.AuthFile},
			SourceMirrors: []string{"*=" + r.Host},
		})
		ctx := t.Context()
		image := name("quay.io/acme/api:v1")
		blob := digestOf(layer)

		if m := must(client.Manifest(ctx, image)); m.Digest != want || digest.FromBytes(m.Bytes).String() != want {
			t.Errorf("Manifest gave %s, want %s", m.Digest, want)
		}
		r.Requests()
		if m := must(client.Head(ctx, image)); m.Digest != want {
			t.Errorf("Head gave %s, want %s", m.Digest, want)
		}
		if got := r.Requests(); len(got) != 1 {
			t.Errorf("a second request needs no ping, 401 or token; got %q", got)
		}
		data := must(io.ReadAll(must(client.Blob(ctx, image, blob))))
		if int64(len(data)) != must(client.BlobSize(ctx, image, blob)) {
			t.Errorf("Blob and BlobSize disagree")
		}
		if tags := must(client.Tags(ctx, image)); !slices.Equal(tags, []string{"v1"}) {
			t.Errorf("Tags gave %q", tags)
		}
		platforms := must(client.Platforms(ctx, image))
		if len(platforms) != 1 || platforms[0].String() != "linux/amd64" {
			t.Errorf("Platforms gave %v", platforms)
		}
		check(t, os.WriteFile(r.BlobFile(blob), make([]byte, len(layer.Bytes())), 0o600))
		_, err := io.ReadAll(must(client.Blob(ctx, image, blob)))
		fails(t, err, "does not match its digest")
	}
}

func TestClientErrors(t *testing.T) {
	t.Parallel()
	open := start(t, registrytest.Options{})
	private := start(t, registrytest.Options{TLS: true, Auth: registrytest.Token})
	mutual := start(t, registrytest.Options{TLS: true, ClientCert: true})
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	check(t, listener.Close())
	wrong := writeFile(t, "auth.json", `{"auths":{"`+private.Host+`":{"username":"operator","password":"hunter2"}}}`)
	withCert := mirror.ClientOptions{Insecure: true, CertFile: mutual.CertFile, KeyFile: mutual.KeyFile}
	for _, c := range []struct {
		host   string
		opts   mirror.ClientOptions
		want   error
		phrase string
	}{
		{open.Host, mirror.ClientOptions{}, mirror.ErrNotFound, "/a/b:v1 not found"},
		{private.Host, mirror.ClientOptions{}, mirror.ErrUntrusted, "--ca-file"},
		{private.Host, mirror.ClientOptions{PlainHTTP: true}, mirror.ErrUntrusted, "--ca-file"},
		{private.Host, mirror.ClientOptions{Insecure: true}, mirror.ErrUnauthorized, "no login for " + private.Host},
		{private.Host, mirror.ClientOptions{Insecure: true, AuthFiles: []string{wrong}}, mirror.ErrUnauthorized, wrong},
		{mutual.Host, mirror.ClientOptions{Insecure: true}, mirror.ErrUnauthorized, "--client-cert"},
		{mutual.Host, withCert, mirror.ErrNotFound, "not found"},
		{listener.Addr().String(), mirror.ClientOptions{}, mirror.ErrUnreachable, "cannot reach"},
	} {
		_, err := newClient(c.opts).Manifest(t.Context(), name(c.host+"/a/b:v1"))
		fails(t, err, c.phrase)
		if !errors.Is(err, c.want) || strings.Contains(hint.Text(err), "hunter2") {
			t.Errorf("got %v, want %v and no password", err, c.want)
		}
	}
}

func TestCertsFolder(t *testing.T) {
	t.Parallel()
	r := start(t, registrytest.Options{TLS: true, ClientCert: true})
	dir := t.TempDir()
	must(r.Push("a/b", "v1", registrytest.Image{}))
	check(t, os.Mkdir(filepath.Join(dir, r.Host), 0o700))
	for to, from := range map[string]string{"ca.crt": r.CAFile, "client.cert": r.CertFile, "client.key": r.KeyFile} {
		check(t, os.Link(from, filepath.Join(dir, r.Host, to)))
	}
	must(newClient(mirror.ClientOptions{CertDirs: []string{dir}}).Head(t.Context(), name(r.Host+"/a/b:v1")))
}

func TestLoginsAreMerged(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the credential helper is a shell script")
	}
	var hosts []string
	for range 4 {
		r := start(t, registrytest.Options{Auth: registrytest.Basic})
		must(r.Push("team/app", "v1", registrytest.Image{}))
		hosts = append(hosts, r.Host)
	}
	const good, bad = `{"username":"operator","password":"correct-horse"}`, `{"auth":"YTpi"}`
	named := writeFile(t, "pull-secret.txt", "\ufeff"+`{"auths":{"`+hosts[0]+`":`+bad+`,"`+hosts[0]+`/team":`+good+`}}`)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	podman := writeFile(t, "auth.json", `{"auths":{"`+hosts[0]+`":`+bad+`,"`+hosts[1]+`":`+good+`}}`)
	t.Setenv("REGISTRY_AUTH_FILE", podman)
	t.Setenv("DOCKER_CONFIG", filepath.Dir(writeFile(t, "config.json",
		`{"auths":{"https://`+hosts[2]+`/v1/":`+good+`},"credHelpers":{"`+hosts[3]+`":"test"}}`)))
	const helper = "#!/bin/sh\n" + `echo '{"Username":"operator","Secret":"correct-horse"}'`
	t.Setenv("PATH", filepath.Dir(writeFile(t, "docker-credential-test", helper)))
	client := must(mirror.NewClient(mirror.ClientOptions{AuthFiles: []string{named}}))
	for _, host := range hosts {
		_, err := client.Head(t.Context(), name(host+"/team/app:v1"))
		check(t, err)
	}
}

func TestLoginStaysWithItsHost(t *testing.T) {
	t.Parallel()
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Authorization") != "" {
			t.Error("the login reached another host")
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="store"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer store.Close()
	r := start(t, registrytest.Options{Auth: registrytest.Basic, Wrap: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			switch {
			case strings.Contains(req.URL.Path, "/loop/"):
				http.Redirect(w, req, req.URL.Path, http.StatusFound)
			case req.Header.Get("Authorization") != "":
				http.Redirect(w, req, store.URL+"/?signature=s3cret", http.StatusTemporaryRedirect)
			default:
				next.ServeHTTP(w, req)
			}
		})
	}})
	client := newClient(mirror.ClientOptions{AuthFiles: []string{r.AuthFile}})
	_, err := client.Manifest(t.Context(), name(r.Host+"/a/b"))
	fails(t, err, "401", "redirects there")
	if strings.Contains(hint.Text(err), "s3cret") {
		t.Errorf("a signed URL is in the error: %v", err)
	}
	_, err = client.Manifest(t.Context(), name(r.Host+"/loop/b"))
	fails(t, err, "the limit is 10 redirects")
}
