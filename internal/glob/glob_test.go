package glob

import "testing"

func TestMatch(t *testing.T) {
	globs := New("quay.io/*:v?", "a.[b]")
	for name, want := range map[string]bool{
		"quay.io/acme/api:v3":  true,
		"quay.io/acme/api:v30": false,
		"a.[b]":                true,
		"axb":                  false,
	} {
		if got := globs.Match(name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
