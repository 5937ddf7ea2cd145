package rewrite

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
)

// diffOf returns the diff that moves acme/app in a text.
func diffOf(content string) string {
	moved := strings.ReplaceAll(content, "acme/app", "reg.site/acme/app")
	return Diff(manifests.File{Path: "f", Old: []byte(content), New: []byte(moved)})
}

func TestDiffShowsTheImageAndNoSecret(t *testing.T) {
	for name, content := range map[string]string{
		"a Secret":         "kind: Secret\nstringData:\n  a: swordfish\n  image: acme/app:1\n  b: |\n    swordfish\n",
		"one line of JSON": `{"items":[{"kind":"Secret","data":{"a":"swordfish"}},{"image":"acme/app:1"}]}`,
		"a variable":       "env:\n- value: swordfish\n  name: DB_PASSWORD\nimage: acme/app:1\n",
		"a flag":           "{args: [--token, swordfish], image: acme/app:1}\n",
		"a URL":            "dsn: postgres://app:swordfish@db/app\nimage: acme/app:1\n",
		"a long value":     "token: |\n  a\n  b\n  c\n  swordfish\nimage: acme/app:1\n",
		"an anchor":        "a: &pw swordfish\nimage: acme/app:1\npassword: *pw\n",
		"TOML":             "[auth]\npassword = 'swordfish'\n[cri]\nsandbox_image = 'acme/app:1'\n",
		"a script":         "run: |\n  TOKEN=swordfish docker run acme/app:1\n",
		"kubectl's copy":   `copy: '{"kind":"Secret","data":{"a":"swordfish"}}'` + "\nimage: acme/app:1\n",
	} {
		got := diffOf(content)
		if strings.Contains(got, "swordfish") || !strings.Contains(got, "reg.site/acme/app:1") {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestDiffNearASecretStillApplies(t *testing.T) {
	got := diffOf("password: swordfish\nuser: me\nimage: acme/app:1\nport: 80\ndebug: true\n")
	want := "--- f\n+++ f\n@@ -2,3 +2,3 @@\n user: me\n-image: acme/app:1\n+image: reg.site/acme/app:1\n port: 80\n"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDiffThatAddsALineKeepsContext(t *testing.T) {
	got := Diff(manifests.File{Path: "f", Old: []byte("token: a\n"), New: []byte("token: a\nimage: b\n")})
	if want := "--- f\n+++ f\n@@ -1 +1,2 @@\n token: (hidden)\n+image: b\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDiffSaysThatASecretChanges(t *testing.T) {
	got := diffOf("kind: Secret\nstringData:\n  app.ini: 'pin=swordfish image=acme/app:1'\n")
	if strings.Contains(got, "swordfish") || !strings.Contains(got, "+  app.ini: '(hidden, changed)'") {
		t.Errorf("got\n%s", got)
	}
}
