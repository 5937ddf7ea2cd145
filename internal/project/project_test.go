package project

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/hint"
)

func read(t *testing.T, content string) ([]Setting, error) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("site", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("site/airgap.yaml", []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read("site/airgap.yaml")
}

func TestRead(t *testing.T) {
	lines := []string{
		"\ufeff---",
		"inputs: [./a.yaml, /b, 'oci://r.example/c']",
		"kubernetes: 1.30",
		"values: web=v.yaml",
		"sparse: yes",
		"excludes:",
		"map: {docker.io: hub}",
		"files:",
		"- x.rpm",
		"- {source: 'https://r.example/k', name: bin/k, sha256: ab}",
		"---",
	}
	got, err := read(t, strings.Join(lines, "\r\n")+"\r\n")
	in := func(name string) string { return filepath.Join("site", name) }
	want := []Setting{
		{Line: 2, Key: "inputs", Values: []string{in("a.yaml"), "/b", "oci://r.example/c"}},
		{Line: 3, Key: "kubernetes", Flag: "kubernetes", Values: []string{"1.30"}},
		{Line: 4, Key: "values", Flag: "values", Values: []string{"web=" + in("v.yaml")}},
		{Line: 5, Key: "sparse", Flag: "sparse", Values: []string{"true"}},
		{Line: 7, Key: "map", Flag: "map", Values: []string{"docker.io=hub"}},
		{Line: 8, Key: "files", Flag: "file", Values: []string{
			in("x.rpm"),
			"https://r.example/k#name=bin/k@sha256:ab",
		}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestMistakes(t *testing.T) {
	for content, want := range map[string]string{
		"inputs: [a]\nplatform: amd64":    `:2: unknown key "platform"` + "\n  hint: did you mean platforms?",
		"insecure: true":                  "the keys are acceptGaps, apiVersions",
		"images: [a]\nimages: [b]":        ":2: images is given twice",
		"images:\n- a\n- B":               `:3: "B" is not an image reference`,
		"images:\n- nginx: 1":             ":2: images needs a plain value",
		"registry: [a.b, c.d]":            ":1: registry needs a plain value",
		"layout: deep":                    `:1: unknown layout "deep"`,
		"sparse: perhaps":                 "true or false",
		"files:\n- {url: x}":              `:2: unknown key "url"`,
		"- a":                             "expected one mapping",
		"images: [a]\n---\nimages: [b]":   "line 3: expected one mapping",
		"excludes:\n  - */debug\n":        "needs quotes",
		"images: &a [*a]\ninputs: [b, c]": "images needs a plain value",
	} {
		_, err := read(t, content)
		if got := hint.Text(err); !strings.Contains(got, want) {
			t.Errorf("%q gave %q, want %q", content, got, want)
		}
	}
}

// The schema must have the keys that Read has, and both must take the manual's example.
func TestSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../docs/airgap.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(slices.Sorted(maps.Keys(keys)), slices.Sorted(maps.Keys(schema.Properties))); diff != "" {
		t.Error(diff)
	}
	page, err := os.ReadFile("../../docs/airgap-yaml.md")
	if err != nil {
		t.Fatal(err)
	}
	example := string(regexp.MustCompile("(?s)```yaml airgap.yaml\n(.*?)```").FindSubmatch(page)[1])
	for content, valid := range map[string]bool{
		example:                   true,
		example + "colour: red\n": false,
		"layout: deep":            false,
		"files: [{name: x}]":      false,
	} {
		var document any
		if err := yaml.Unmarshal([]byte(content), &document); err != nil {
			t.Fatal(err)
		}
		if err := schema.Validate(document); (err == nil) != valid {
			t.Errorf("%q: the schema says %v", content, err)
		}
		if _, err := read(t, content); (err == nil) != valid {
			t.Errorf("%q: Read says %v", content, err)
		}
	}
}
