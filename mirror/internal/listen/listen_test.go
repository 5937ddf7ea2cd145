package listen

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/airgap-tools/airgap/internal/hint"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestTheFirstCAIsTrustedAfterARestart(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "tls")
	_, err := Issue(dir, nil)
	check(t, err)
	ca, err := os.ReadFile(filepath.Join(dir, CAName))
	check(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca)

	certificate, err := Issue(dir, []string{"reg.test"})
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended := make(chan error, 1)
	config := &tls.Config{Certificates: []tls.Certificate{certificate}}
	go func() { ended <- Serve(ctx, listener, http.NotFoundHandler(), config, nil) }()

	for _, name := range []string{"reg.test", "127.0.0.1"} {
		conn, err := tls.Dial("tcp", listener.Addr().String(), &tls.Config{RootCAs: roots, ServerName: name})
		check(t, err)
		check(t, conn.Close())
	}
	stop()
	check(t, <-ended)
}

func TestAKeyIsNotWrittenOver(t *testing.T) {
	path := writeFile(t, caKeyName, "someone's")
	if _, err := Issue(filepath.Dir(path), nil); !strings.HasPrefix(hint.Text(err), "cannot make a CA") {
		t.Errorf("got %v", err)
	}
	if key, _ := os.ReadFile(path); string(key) != "someone's" {
		t.Errorf("the key is now %q", key)
	}
}

func TestAllow(t *testing.T) {
	hash, err := bcrypt.GenerateFromPassword([]byte("right"), bcrypt.MinCost)
	check(t, err)
	passwords, err := ReadPasswords(writeFile(t, "htpasswd", "# users\r\n\r\nme:"+string(hash)+"\r\n"))
	check(t, err)
	for _, c := range []struct {
		user, password string
		want           bool
	}{
		{user: "me", password: "right", want: true},
		{user: "me", password: "right", want: true}, // this time it is remembered
		{user: "me", password: "wrong"},
		{user: "stranger", password: "right"},
		{},
	} {
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		if c.user != "" {
			request.SetBasicAuth(c.user, c.password)
		}
		if got := passwords.Allow(request); got != c.want {
			t.Errorf("%s:%s: got %v", c.user, c.password, got)
		}
	}
}

func TestOnlyBcryptIsRead(t *testing.T) {
	for content, want := range map[string]string{
		"# nobody\n":       " has no users",
		"\nme:$apr1$x$y\n": ":2: not a user and a bcrypt hash",
	} {
		path := writeFile(t, "htpasswd", content)
		if _, err := ReadPasswords(path); hint.Text(err) != hint.Format(path+want, htpasswdFix) {
			t.Errorf("%q: got %v", content, err)
		}
	}
}
