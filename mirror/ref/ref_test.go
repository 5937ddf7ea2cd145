package ref

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/hint"
)

var digest = "sha256:" + strings.Repeat("a1", 32)

func parse(t *testing.T, s string) Ref {
	t.Helper()
	r, err := Parse(s)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func mapping(t *testing.T, layout Layout, overrides ...string) *Mapping {
	t.Helper()
	m, err := NewMapping("reg.site:5000/k8s", layout, overrides...)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestNormalForm(t *testing.T) {
	for in, want := range map[string]string{
		"nginx":                       "docker.io/library/nginx:latest",
		"index.docker.io/acme/tool:1": "docker.io/acme/tool:1",
		"quay.io/a/b:v2@" + digest:    "quay.io/a/b:v2@" + digest,
		"quay.io/a/b@" + digest:       "quay.io/a/b@" + digest,
		"registry:5000/app:Build_7":   "registry:5000/app:Build_7",
	} {
		if got := parse(t, in).String(); got != want {
			t.Errorf("%s: got %s, want %s", in, got, want)
		}
	}
}

func TestParseSaysWhy(t *testing.T) {
	for in, want := range map[string]string{
		"":                    "empty",
		"https://quay.io/a":   "URL scheme",
		"quay.io/Acme/x":      "lower case",
		"a b":                 "white space",
		"quay.io/a@sha256:12": "64 hexadecimal",
		"a::b":                "expected [HOST/]PATH",
	} {
		if _, err := Parse(in); err == nil || !strings.Contains(hint.Text(err), want) {
			t.Errorf("%q: got %v, want %q", in, err, want)
		}
	}
}

func TestInternal(t *testing.T) {
	for in, want := range map[string]bool{
		"localhost/app":                  true,
		"image-registry.ns.svc:5000/a/b": true,
		"r.ns.svc.cluster.local/a":       true,
		"localhost:5000/app":             false,
		"svc.example.com/a":              false,
	} {
		if got := parse(t, in).Internal(); got != want {
			t.Errorf("%s: got %v", in, got)
		}
	}
}

func TestTargetAndBack(t *testing.T) {
	const coredns = "registry.k8s.io/coredns/coredns:v1"
	for _, c := range []struct {
		m            *Mapping
		source, want string
		needsKnown   bool
	}{
		{m: mapping(t, ""), source: coredns, want: "reg.site:5000/k8s/registry.k8s.io/coredns/coredns:v1"},
		{m: mapping(t, LayoutPath), source: coredns, want: "reg.site:5000/k8s/coredns/coredns:v1", needsKnown: true},
		{
			m:          mapping(t, LayoutFlat),
			source:     coredns,
			want:       "reg.site:5000/k8s/registry.k8s.io-coredns-coredns:v1",
			needsKnown: true,
		},
		{m: mapping(t, ""), source: "git.test:5050/a@" + digest, want: "reg.site:5000/k8s/git.test_5050/a@" + digest},
		{m: mapping(t, ""), source: "[fd00::]:5000/a:1", want: "reg.site:5000/k8s/ipv6-fd00---ip_5000/a:1"},
		{
			m:      mapping(t, "", "docker.io=all", "docker.io/library=hub"),
			source: "nginx:1",
			want:   "reg.site:5000/k8s/hub/nginx:1",
		},
		{m: mapping(t, "", "quay.io/a=reg.site:5000/other"), source: "quay.io/a/b:1", want: "reg.site:5000/other/b:1"},
		{m: mapping(t, "", "quay.io/a=x"), source: "quay.io/ab/c:1", want: "reg.site:5000/k8s/quay.io/ab/c:1"},
		{m: mapping(t, ""), source: "reg.site:5000/k8sx/a:1", want: "reg.site:5000/k8s/reg.site_5000/k8sx/a:1"},
	} {
		source := parse(t, c.source)
		target, err := c.m.Target(source)
		if err != nil || target.String() != c.want {
			t.Fatalf("%s: got %s, %v, want %s", c.source, target, err, c.want)
		}
		if again, _ := c.m.Target(target); again != target {
			t.Errorf("%s moved twice, to %s", c.source, again)
		}
		back, ok := c.m.Source(target)
		if ok == c.needsKnown {
			t.Errorf("%s came back without the known sources: %v", c.source, ok)
		}
		if ok && back != source {
			t.Errorf("%s came back as %s", c.source, back)
		}
		if back, _ := c.m.Source(target, parse(t, "x.io/y"), source); back != source {
			t.Errorf("known %s came back as %s", c.source, back)
		}
	}
}

func TestCheck(t *testing.T) {
	sources := []Ref{parse(t, "a.io/x:1"), parse(t, "b.io/x:1"), parse(t, "c.io/x:2")}
	if err := mapping(t, "").Check(sources); err != nil {
		t.Error(err)
	}
	err := mapping(t, LayoutPath).Check(sources)
	if err == nil || !strings.HasPrefix(err.Error(), "a.io/x:1 and b.io/x:1 would both become reg.site:5000/k8s/x:1") {
		t.Errorf("got %v", err)
	}
	if err := mapping(t, "").Check([]Ref{parse(t, "a.io/"+strings.Repeat("x", 250))}); err == nil {
		t.Error("an over-long target was accepted")
	}
}

func TestBadMappings(t *testing.T) {
	for _, c := range []struct {
		registry  string
		layout    Layout
		overrides []string
	}{
		{registry: "https://reg.site"},
		{registry: "registry"},
		{registry: "me:secret@reg.site"},
		{registry: "reg.site/UP"},
		{registry: ""},
		{registry: "reg.site", layout: "deep"},
		{registry: "reg.site", overrides: []string{"quay.io"}},
		{registry: "reg.site", overrides: []string{"nginx=x"}},
		{registry: "reg.site", overrides: []string{"quay.io=other:5000/x"}},
		{registry: "reg.site", overrides: []string{"quay.io=a", "quay.io=b"}},
	} {
		if _, err := NewMapping(c.registry, c.layout, c.overrides...); hint.Fix(err) == "" {
			t.Errorf("%q: got %v, with no fix", c, err)
		}
	}
}
