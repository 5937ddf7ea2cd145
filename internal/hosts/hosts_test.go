package hosts_test

import (
	"testing"

	"github.com/airgap-tools/airgap/internal/hosts"
)

func TestOf(t *testing.T) {
	for address, want := range map[string]string{
		"https://user:secret@GitHub.com:443/acme/app?a=b": "github.com",
		"git@github.com:acme/app.git":                     "github.com",
		"git::https://github.com/acme/app":                "github.com",
		"ghcr.io/acme/database:2":                         "ghcr.io",
		"http://[fd00::1]:80/":                            "fd00::1",
		"install.sh":                                      "",
		"acme/app":                                        "",
	} {
		if got := hosts.Of(address); got != want {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}

func TestIsPublic(t *testing.T) {
	for _, host := range []string{"github.com", "huggingface.co", "acme.github.io", "8.8.8.8", "notcorp.com"} {
		if !hosts.IsPublic(host, "corp.com") {
			t.Errorf("%s does not count as public", host)
		}
	}
	for _, host := range []string{
		"", "db", "db.shop", "db.shop.svc", "db.shop.svc.cluster.local", "ca.site.internal", "nas.home.arpa",
		"git.corp.com", "www.example.com", "${host}.acme.io",
		"10.20.0.5", "127.0.0.1", "169.254.169.254", "100.64.0.1", "fd00::1",
	} {
		if hosts.IsPublic(host, "corp.com") {
			t.Errorf("%s counts as public", host)
		}
	}
}
