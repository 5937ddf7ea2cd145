package runtimes

import "testing"

func TestRecognise(t *testing.T) {
	for want, contents := range map[string][]string{
		CRIO: {
			"[crio]\n",
			"# [crio.image]\n# pause_image = \"x\"",
			"crio.image.pause_image = 'x'",
			"[crio.image\nbroken",
		},
		Containerd: {
			"[plugins.'io.containerd.cri.v1.images']",
			"[plugins]\r\n  [plugins.cri]\r\n",
			`disabled_plugins = ["cri"]`,
			`#root = "/var/lib/containerd"`,
			"version = 2",
			"version = 2\noom_score = 1\nimports = [\"conf.d/*.toml\"]",
		},
		"": {
			"",
			"nginx:1\n",
			"version = 2\n[tool]\nname = 'x'",
			"[package]\nname = 'containerd'",
			"[worker.containerd]\naddress = \"/run/containerd/containerd.sock\"",
			"kind: ConfigMap\ndata:\n  x: |\n    [crio.image]\n",
			"#!/bin/sh\nA=1\ncat <<E\n[crio.image]\nE",
		},
	} {
		for _, content := range contents {
			if got := Recognise(content); got != want {
				t.Errorf("%q: got %q, want %q", content, got, want)
			}
		}
	}
}
