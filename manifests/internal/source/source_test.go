package source

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/mirror/ref"
)

func TestRepository(t *testing.T) {
	for spelling, want := range map[string]string{
		"nginx":                      "nginx",
		"nginx:1.27":                 "nginx",
		"reg.site:5000/app":          "reg.site:5000/app",
		"reg.site:5000/app:v1@sha:0": "reg.site:5000/app",
	} {
		if got := Repository(spelling); got != want {
			t.Errorf("%s: got %s, want %s", spelling, got, want)
		}
	}
}

func TestRespellAddsNoImpliedTag(t *testing.T) {
	to := ref.Ref{Host: "reg.site", Path: "nginx", Tag: "latest"}
	for spelling, want := range map[string]string{"nginx": "reg.site/nginx", "nginx:latest": "reg.site/nginx:latest"} {
		if got := Respell(spelling, to); got != want {
			t.Errorf("%s: got %s, want %s", spelling, got, want)
		}
	}
}

func TestTextIsToldFromBinary(t *testing.T) {
	for content, binary := range map[string]bool{
		"kind: Pod\n":             false,
		"\xff\xfek\x00i\x00n\x00": false,
		"\x1f\x8b\x08":            true,
		"\x7fELF\x02\x00\x00\x00": true,
	} {
		file, err := NewFiles(strings.NewReader(content)).Read(Input{Path: Stdin})
		if err != nil || file.Binary != binary {
			t.Errorf("%q: got %+v, %v", content, file, err)
		}
	}
}
