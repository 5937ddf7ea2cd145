package withheld_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/airgap-tools/airgap/internal/withheld"
)

func TestReason(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("HOME", "home")
	t.Setenv("USERPROFILE", "home")
	t.Setenv("DOCKER_CONFIG", "docker")
	files := map[string]struct{ content, reason string }{
		"key.pem":                             {reason: withheld.Secret},
		"docker/config.json":                  {reason: withheld.Secret},
		"home/.docker/config.json":            {reason: withheld.Secret},
		"home/.docker/certs.d/a.test/my.key":  {reason: withheld.Secret},
		"home/.docker/certs.d/a.test/ca.crt":  {},
		"home/.config/helm/repositories.yaml": {reason: withheld.Secret},
		"airgap.lock":                         {reason: withheld.Lock},
		"site.tar.partial.0001":               {reason: withheld.Bundle},
		"site.tar.gz":                         {},
		"other/site.tar":                      {},
		"home/.git-credentials":               {reason: withheld.Git},
		"url/.git/config":                     {"url = https://t0ken@git.test/a.git", withheld.Git},
		"ci/.git/modules/m/config":            {"\textraheader = AUTHORIZATION: basic eA==", withheld.Git},
		"bare.git/HEAD":                       {content: "ref: refs/heads/main"},
		"bare.git/config":                     {"url = https://me:pw@git.test/a.git", withheld.Git},
		"ssh/.git/config":                     {content: "url = ssh://git@git.test/a.git"},
		"url/.git/lfs/objects/12/34":          {content: "password = example"},
		"url/README":                          {content: "https://me:pw@git.test/a.git"},
	}
	for name, file := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(file.content), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	set := withheld.New(withheld.Files{
		Secrets: []string{"./key.pem"},
		Locks:   []string{"airgap.lock"},
		Bundles: []string{"site.tar"},
	})
	for name, file := range files {
		if got := set.Reason(name); got != file.reason {
			t.Errorf("%s: got %q, want %q", name, got, file.reason)
		}
	}
}

func TestHasOnlyLogins(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file.yaml")
	for content, want := range map[string]bool{
		"apiVersion: v1\nkind: Config\ncurrent-context: site\n":              true,
		"{\n    \"kind\": \"Config\",\n    \"current-context\": \"site\"\n}": true,
		"context: site\r\ncontexts:\r\n  site: {}\r\n":                       true,
		`{"auths": {"quay.io": {"auth": "eDp5"}}}`:                           true,
		"kind: ConfigMap\ndata:\n  config: |\n    current-context: site\n":   false,
		"contexts:\n  - web\n":                                               false,
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := withheld.HasOnlyLogins(path); got != want {
			t.Errorf("%q: got %v", content, got)
		}
	}
}
