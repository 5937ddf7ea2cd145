package install_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/install"
)

func TestWithVariables(t *testing.T) {
	for _, c := range []struct{ written, before, after, want string }{
		{"a/${NAME}:1", "a/b:1", "site/a/b:1", "site/a/${NAME}:1"},
		{"a.io/b:${TAG}", "a.io/b:1", "site/b:1", "site/b:${TAG}"},
		{"${HOST}/b:1", "a.io/b:1", "site/b:1", "site/b:1"},
		{"b: {{b}}\nd: 1", "b: 2\nd: 1", "a: 1\nb: 2\nc: 1\nd: 1", "a: 1\nb: {{b}}\nc: 1\nd: 1"},
	} {
		if got := install.WithVariables(c.written, c.before, c.after); got != c.want {
			t.Errorf("%q: got %q, want %q", c.written, got, c.want)
		}
	}
}

func TestWithUnknowns(t *testing.T) {
	got, isPlain := install.WithUnknowns("pools:{{range $c := .Blocks}}\n- {{ $c }}{{end}}", install.Action)
	if want := "pools:\n- " + install.Unknown; got != want || !isPlain {
		t.Errorf("got %q, %t", got, isPlain)
	}
	if _, isPlain := install.WithUnknowns("{% if a %}b: c{% endif %}", install.Action); isPlain {
		t.Error("a condition counts as plain")
	}
}
