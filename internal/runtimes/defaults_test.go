package runtimes

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/version"
)

func parseVersion(t *testing.T, text string) version.Version {
	t.Helper()
	release, err := version.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return release
}

// abbreviate writes R3.9 for the pause image at registry.k8s.io, and G3.2 for the one at k8s.gcr.io.
func abbreviate(defaults []Default) string {
	var images []string
	for _, row := range defaults {
		images = append(images, row.Image)
	}
	replacer := strings.NewReplacer("registry.k8s.io/pause:", "R", "k8s.gcr.io/pause:", "G")
	return replacer.Replace(strings.Join(images, " "))
}

func TestDefaultPause(t *testing.T) {
	for query, want := range map[string]string{
		"crio@1.18":    "G3.2",
		"crio@1.18.99": "G3.2",
		"crio@1.27":    "R3.6 R3.9",
		"crio@1.27.0":  "R3.6",
		"crio@v1.27.1": "R3.9",
		"crio@1.37.9":  "R3.10.1",
		"crio@1.38":    "R3.10.1 newer",

		"cri-o@1.20.0-0.rhaos4.7.git8921e00.el8.51": "G3.2",

		"containerd@1.6":        "G3.6 R3.6",
		"containerd@1.6.20~ds1": "R3.6",
		"containerd@2":          "R3.10 R3.10.1 R3.10.2",
		"containerd@3":          "R3.10.2 newer",
		"containerd@1.0":        "",
		"cri-dockerd@0.3.16":    "R3.9",
		"kubelet@1.21":          "G3.4.1",
	} {
		name, number, _ := strings.Cut(query, "@")
		found, newer := DefaultPause(Name(name), parseVersion(t, number))
		got := abbreviate(found)
		if newer {
			got += " newer"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
	if got := abbreviate(ContainerdDefaults(3)); got != "R3.10 R3.10.1 R3.10.2" {
		t.Errorf("config version 3 allows %s", got)
	}
}
