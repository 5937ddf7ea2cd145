package rewrite

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
)

func TestDiff(t *testing.T) {
	for name, test := range map[string]struct {
		change Change
		want   string
	}{
		"edit": {
			change: Change{Path: "f", Old: []byte("a\nb\n"), New: []byte("a\nc\n")},
			want:   "--- f\n+++ f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n",
		},
		"new file": {
			change: Change{Path: "f", New: []byte("a\n")},
			want:   "--- /dev/null\n+++ f\n@@ -0,0 +1 @@\n+a\n",
		},
		"UTF-16": {
			change: Change{Path: "f", Old: []byte("\xff\xfea\x00\n\x00"), New: []byte("\xff\xfeb\x00\n\x00")},
			want:   "--- f\n+++ f\n@@ -1 +1 @@\n-a\n+b\n",
		},
		"secret": {
			change: Change{Path: "f", New: []byte("pw"), Secret: true},
			want:   "Files /dev/null and f differ (not shown: it holds a login)\n",
		},
		"no change": {
			change: Change{Path: "f", Old: []byte("a"), New: []byte("a")},
		},
	} {
		if got := test.change.Diff(); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestDiffOfASensitiveInputSaysWhichSecretChanged(t *testing.T) {
	got := Diff(manifests.File{
		Path:      "f",
		Old:       []byte("password: a\ntoken: |\n  b\nname: c\n"),
		New:       []byte("password: a\ntoken: |\n  B\nname: c\n"),
		Sensitive: true,
	})
	want := "--- f\n+++ f\n@@ -1,4 +1,4 @@\n password: (hidden)\n-token: (hidden)\n+token: (hidden, changed)\n" +
		"   (hidden)\n name: c\n"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRedacted(t *testing.T) {
	change := Change{Path: "f", New: []byte("username = 'u'\npassword = 'new'\n")}
	if got := string(change.Redacted().New); got != "username = 'u'\npassword = \"(hidden)\"\n" {
		t.Errorf("got %q", got)
	}
	change.Old = []byte("username = 'u'\npassword = 'old'\n")
	if got := change.Redacted().Diff(); got != "Files f and f differ (not shown: it holds a login)\n" {
		t.Errorf("where only the password changes, got %q", got)
	}
}
