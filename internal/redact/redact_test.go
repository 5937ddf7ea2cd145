package redact

import "testing"

func TestURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://files.example/a.tgz":                          "https://files.example/a.tgz",
		"https://me:secret@files.example:8443/a.tgz?sig=x#key": "https://files.example:8443/a.tgz",
		"https://me:50%secret@files.example/a.tgz":             "the URL",
	} {
		if got := URL(address); got != want {
			t.Errorf("URL(%q) = %q, want %q", address, got, want)
		}
	}
}

func TestAddress(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:secret@charts.example/a%2Fb/web@1.0?sig=x": "https://charts.example/a%2Fb/web@1.0",
		"oci://registry.example/charts/web:1.0":                "oci://registry.example/charts/web:1.0",
		"stable/web@>=1.0":                                     "stable/web@>=1.0",
		"./my charts/100%":                                     "./my charts/100%",
	} {
		if got := Address(address); got != want {
			t.Errorf("Address(%q) = %q, want %q", address, got, want)
		}
	}
}
