package preflight

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/airgap-tools/airgap/internal/runtimes"
)

// nodeWith returns the root of a node that has these files.
func nodeWith(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		mustSucceed(os.MkdirAll(filepath.Dir(path), 0o755))
		mustSucceed(os.WriteFile(path, []byte(content), 0o644))
	}
	return root
}

// checkCRIO examines a node whose pause image is at host.
func checkCRIO(t *testing.T, host string, files map[string]string) Report {
	files["etc/crio/crio.conf"] = fmt.Sprintf("[crio.image]\npause_image = \"%s/pause:3.9\"\n", host)
	return must(CheckNode(t.Context(), NodeOptions{Root: nodeWith(t, files), Runtime: "crio@1.30"}))
}

// checkWithCertificateFrom examines a node that trusts its registry, whose certificate is good for two hours.
func checkWithCertificateFrom(t *testing.T, start time.Time) Report {
	public, private, err := ed25519.GenerateKey(nil)
	mustSucceed(err)
	template := &x509.Certificate{
		NotBefore:   start,
		NotAfter:    start.Add(2 * time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	der := must(x509.CreateCertificate(rand.Reader, template, template, public, private))

	site := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"schemaVersion": 2}`)
	}))
	site.Config.ErrorLog = log.New(io.Discard, "", 0)
	site.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
	site.StartTLS()
	defer site.Close()

	host := site.Listener.Addr().String()
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
	return checkCRIO(t, host, map[string]string{"etc/containers/certs.d/" + host + "/ca.crt": string(ca)})
}

func TestClockWithinTheCertificatesDates(t *testing.T) {
	if problems := checkWithCertificateFrom(t, time.Now().Add(-time.Hour)).Problems; len(problems) > 0 {
		t.Errorf("got %+v", problems)
	}
}

func TestClockOutsideTheCertificatesDates(t *testing.T) {
	for name, shift := range map[string]time.Duration{"expired": -48 * time.Hour, "not yet valid": 48 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			start := time.Now().Add(shift)
			problems := checkWithCertificateFrom(t, start).Problems
			if len(problems) != 1 || problems[0].Code != UntrustedCertificate {
				t.Fatalf("got %+v", problems)
			}
			want := "valid from " + start.UTC().Format("2006-01-02 15:04")
			if !strings.Contains(problems[0].Message, want) || !strings.Contains(problems[0].Fix, "clock") {
				t.Errorf("got %+v, want the clock and %q", problems[0], want)
			}
		})
	}
}

// The response codes of RFC 1035, and one for a server that sends nothing.
const (
	silence    = -1
	noSuchName = 3
	refused    = 5
)

// startNameserver returns the address of a server on loopback that gives every question one response code.
func startNameserver(t *testing.T, code int) string {
	const isResponse, recursionAvailable = 0x80, 0x80 // in the third and fourth bytes of a message
	conn := must(net.ListenPacket("udp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		message := make([]byte, 1500)
		for {
			n, client, err := conn.ReadFrom(message)
			if err != nil {
				return
			}
			if code != silence {
				message[2] |= isResponse
				message[3] = recursionAvailable | byte(code)
				_, _ = conn.WriteTo(message[:n], client)
			}
		}
	}()
	return conn.LocalAddr().String()
}

func TestRegistryNameDoesNotResolve(t *testing.T) {
	usual := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = usual })
	net.DefaultResolver = resolverAt(startNameserver(t, noSuchName))

	report := checkCRIO(t, "registry.invalid:5000", map[string]string{})
	if got := summary(report); got != "cluster-network, pause-unreachable registry.invalid:5000/pause:3.9" {
		t.Fatalf("got %s", got)
	}
	if message := report.Problems[0].Message; !strings.Contains(message, "registry.invalid, does not resolve") {
		t.Errorf("got %q", message)
	}
}

func TestAnyReplyIsAnAnswer(t *testing.T) {
	for code, want := range map[int]bool{noSuchName: true, refused: true, silence: false} {
		timeout := time.Minute
		if code == silence {
			timeout = 100 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), timeout)
		if got := nameserverAnswers(ctx, startNameserver(t, code)); got != want {
			t.Errorf("response code %d: got %t", code, got)
		}
		cancel()
	}
}

func TestSilentNameservers(t *testing.T) {
	root := nodeWith(t, map[string]string{"etc/resolv.conf": "nameserver 192.0.2.1\nnameserver 192.0.2.2\n"})
	for _, test := range []struct {
		alive          []string
		problems, says string
	}{
		{alive: []string{"192.0.2.1:53", "192.0.2.2:53"}},
		{alive: []string{"192.0.2.2:53"}, says: "the nameserver 192.0.2.1 does not answer"},
		{problems: "cluster-network", says: "no nameserver that answers (192.0.2.1, 192.0.2.2)"},
	} {
		c := &nodeChecker{node: runtimes.NewNode(root)}
		c.nameserverAnswers = func(_ context.Context, address string) bool {
			return slices.Contains(test.alive, address)
		}
		c.checkNameservers(t.Context())

		said := fmt.Sprint(c.report.Problems, c.report.Notes)
		if summary(c.report) != test.problems || !strings.Contains(said, test.says) {
			t.Errorf("with %v alive: got %s", test.alive, said)
		}
		if test.says == "" && c.report.Notes != nil {
			t.Errorf("with %v alive: got the notes %q", test.alive, c.report.Notes)
		}
	}
}
