//go:build e2e

package e2e

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// Loopback is exempt from proxies and from --plain-http, so these need a namespace in which to use other names.

func TestPlainHTTPMustBeAskedFor(t *testing.T) {
	w := newWorkspace(t)
	const address = "192.0.2.77"
	w.run("ip", "address", "add", address+"/32", "dev", "lo")
	defer w.run("ip", "address", "del", address+"/32", "dev", "lo")
	upstream := w.startUpstream(registrytest.Options{Addr: address + ":0", Auth: registrytest.Basic})
	w.seed(upstream, "quay.io/acme/app:v1", registrytest.Image{})
	bundle := []string{
		"bundle", "--image", "quay.io/acme/app:v1", "-o", "site.tar",
		"--source-mirror", "*=" + upstream.Host, "--authfile", upstream.AuthFile,
	}

	refused := w.try("airgap", bundle...)
	wantContains(t, refused.stderr, "speaks plain HTTP", "--plain-http")
	if requests := upstream.Requests(); requests != nil {
		t.Errorf("these went over plain HTTP unasked: %q", requests)
	}

	w.run("airgap", followedBy(bundle, "--plain-http")...)
}

func TestAProxyIsUsed(t *testing.T) {
	w := newWorkspace(t)
	upstream := w.startUpstream(registrytest.Options{TLS: true})
	_, err := upstream.Push("acme/app", "v1", registrytest.Image{})
	w.check(err)
	proxy := httptest.NewServer(tunnel{name: "upstream.test:443", address: upstream.Host})
	defer proxy.Close()
	w.setenv("HTTPS_PROXY=" + proxy.URL)

	summary := w.run("airgap", "bundle", "--image", "upstream.test/acme/app:v1", "--insecure", "-o", "site.tar")
	wantContains(t, summary, "1 image")

	refused := w.try("airgap", "bundle", "--image", "other.test/acme/app:v1", "-o", "other.tar")
	wantContains(t, refused.stderr, "cannot reach other.test", "HTTPS_PROXY")
}

// tunnel is an HTTPS proxy that knows one server, and refuses every other.
type tunnel struct {
	name    string // the HOST:PORT that clients ask for
	address string // where that server listens
}

func (t tunnel) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	if request.Method != http.MethodConnect || request.Host != t.name {
		http.Error(response, "refused", http.StatusForbidden)
		return
	}
	server, err := net.Dial("tcp", t.address)
	if err != nil {
		http.Error(response, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, _, _ := http.NewResponseController(response).Hijack() // HTTP/1.1 always allows it
	defer client.Close()

	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(client, server) }()
	_, _ = io.Copy(server, client)
}
