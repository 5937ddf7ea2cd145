package probe

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/runtimes"
)

const caFile = "/etc/ca.crt"

var login = runtimes.Login{Username: "ops", Password: "secret"}

// startTLS starts a server on loopback. Every such server has the same certificate.
func startTLS(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server
}

func startPlain(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

// nodeTrusting returns a node that has the server's certificate in caFile, and knows reg.site.invalid as loopback.
func nodeTrusting(t *testing.T, server *httptest.Server) runtimes.Node {
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, "etc"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string][]byte{
		caFile:       pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		"/etc/hosts": []byte("# 192.0.2.1 reg.site.invalid\n127.0.0.1 localhost reg.site.invalid # the registry\n"),
	} {
		if err := os.WriteFile(filepath.Join(root, name), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return runtimes.NewNode(root)
}

func sourceAt(server *httptest.Server) runtimes.Source {
	return runtimes.Source{
		Host:  server.Listener.Addr().String(),
		Path:  "/v2/acme/api",
		Trust: runtimes.Trust{CAs: []string{caFile}},
	}
}

// serveTagOne is a registry that has only acme/api:1.
func serveTagOne(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/v2/acme/api/manifests/1" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", manifestTypes[0])
}

// demandToken is serveTagOne for those who have a token from the realm.
func demandToken(realm string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer granted" {
			w.Header().Set("WWW-Authenticate", fmt.Sprintf("Bearer realm=%q,service=%q", realm, "site"))
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		serveTagOne(w, r)
	}
}

func hasLogin(r *http.Request) bool {
	user, password, _ := r.BasicAuth()
	return user == login.Username && password == login.Password
}

// grantToken is a token service that has no OAuth.
func grantToken(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method != http.MethodGet:
		http.NotFound(w, r)
	case hasLogin(r) && r.FormValue("scope") == "repository:acme/api:pull":
		_, _ = io.WriteString(w, `{"token": "granted"}`)
	default:
		w.WriteHeader(http.StatusUnauthorized)
	}
}

func expect(t *testing.T, got Result, outcome Outcome, detail string) {
	t.Helper()
	if got.Outcome != outcome || !strings.Contains(got.Detail, detail) {
		t.Errorf("got %+v, want outcome %d with %q", got, outcome, detail)
	}
}

func TestOnlyTheNodesCAsCount(t *testing.T) {
	registry := startTLS(t, serveTagOne)
	node := nodeTrusting(t, registry)
	source := sourceAt(registry)
	expect(t, Manifest(t.Context(), node, source, "1"), Found, registry.URL+"/v2/acme/api/manifests/1")
	expect(t, Manifest(t.Context(), node, source, "2"), Missing, "answers 404")

	source.CAs = []string{"/etc/gone.crt"}
	expect(t, Manifest(t.Context(), node, source, "1"), BadFile, "gone.crt does not exist")
	source.CAs = []string{"/etc/hosts"}
	expect(t, Manifest(t.Context(), node, source, "1"), BadFile, "holds no PEM certificate")
	source.CAs = nil
	expect(t, Manifest(t.Context(), node, source, "1"), Untrusted, "x509")
	source.Insecure = true
	expect(t, Manifest(t.Context(), node, source, "1"), Found, "https://")
}

// airgap's own client allows plain HTTP on loopback, and the probe must not.
func TestOnlyTheNodesProtocolCounts(t *testing.T) {
	secure := startTLS(t, serveTagOne)
	node := nodeTrusting(t, secure)
	source := sourceAt(startPlain(t, serveTagOne))
	expect(t, Manifest(t.Context(), node, source, "1"), PlainHTTP, "HTTP response to HTTPS client")
	source.EitherScheme = true
	expect(t, Manifest(t.Context(), node, source, "1"), Found, "http://")

	source = sourceAt(secure)
	source.PlainHTTP = true
	expect(t, Manifest(t.Context(), node, source, "1"), Untrusted, "as a server with TLS does")
}

func TestHostsFileOfACopiedNode(t *testing.T) {
	registry := startTLS(t, serveTagOne)
	node := nodeTrusting(t, registry)
	if got := addressOnNode(node, "reg.site.invalid:5000"); got != net.JoinHostPort("127.0.0.1", "5000") {
		t.Errorf("got %s", got)
	}
	if got := HostsEntry(node, "registry"); got != "" {
		t.Errorf("a word of a comment has the address %s", got)
	}
}

func TestBasicLogin(t *testing.T) {
	registry := startTLS(t, func(w http.ResponseWriter, r *http.Request) {
		if !hasLogin(r) {
			w.Header().Set("WWW-Authenticate", `Basic realm="site"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		serveTagOne(w, r)
	})
	node := nodeTrusting(t, registry)
	source := sourceAt(registry)
	expect(t, Manifest(t.Context(), node, source, "1"), Refused, "answers 401")
	source.Login = login
	expect(t, Manifest(t.Context(), node, source, "1"), Found, "")
}

// A site's token service is often named by its address, and has another port than the registry.
func TestTokenServiceOnAPrivateAddress(t *testing.T) {
	tokens := startTLS(t, grantToken)
	registry := startTLS(t, demandToken(tokens.URL+"/token"))
	node := nodeTrusting(t, registry)
	source := sourceAt(registry)
	expect(t, Manifest(t.Context(), node, source, "1"), Refused, "its token service answers Unauthorized")
	source.Login = login
	expect(t, Manifest(t.Context(), node, source, "1"), Found, "")
	source.Login.IdentityToken = "unknown to the service"
	expect(t, Manifest(t.Context(), node, source, "1"), Found, "")
}

func TestLoginNeverLeavesTLS(t *testing.T) {
	plain := startPlain(t, func(http.ResponseWriter, *http.Request) {
		t.Error("the token service with no TLS was asked")
	})
	redirecting := startTLS(t, http.RedirectHandler(plain.URL, http.StatusFound).ServeHTTP)
	for _, realm := range []string{plain.URL, redirecting.URL} {
		registry := startTLS(t, demandToken(realm))
		source := sourceAt(registry)
		source.Login = login
		expect(t, Manifest(t.Context(), nodeTrusting(t, registry), source, "1"), Unreachable, "the login is not sent")
	}
}

// The addresses are only parsed.
func TestCheckTokenService(t *testing.T) {
	for host, allowed := range map[string]bool{"10.0.0.5:5001": true, "auth.site": true, "169.254.0.1": false} {
		err := checkTokenService(&url.URL{Scheme: "https", Host: host}, false)
		if (err == nil) != allowed {
			t.Errorf("%s: got %v", host, err)
		}
	}
}
