package rewrite

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/airgap-tools/airgap/internal/proptest"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const siteRegistry = "reg.site:5000/m"

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func siteMapping(t testing.TB) *ref.Mapping {
	t.Helper()
	mapping, err := ref.NewMapping(siteRegistry, "")
	must(t, err)
	return mapping
}

// fromStdin returns options that scan content, and are otherwise the given ones.
func fromStdin(content string, options manifests.Options) manifests.Options {
	options.Paths = []string{"-"}
	options.Stdin = strings.NewReader(content)
	return options
}

func scanText(t *rapid.T, content string, options manifests.Options) *manifests.Result {
	t.Helper()
	scanned, err := manifests.Scan(t.Context(), fromStdin(content, options))
	must(t, err)
	return scanned
}

func rewriteText(t *rapid.T, content string, options manifests.Options) string {
	t.Helper()
	repointed, err := Inputs(t.Context(), scanText(t, content, options), Options{Mapping: options.Mapping})
	must(t, err)
	return string(repointed.Files[0].New)
}

func imageNames(result *manifests.Result) []string {
	var names []string
	for _, need := range result.Needs() {
		names = append(names, need.Ref.String())
	}
	return names
}

// inSite returns the names that images have under siteRegistry, sorted. It does not rely on package ref.
func inSite(names ...string) []string {
	var moved []string
	for _, name := range names {
		host, rest, _ := strings.Cut(name, "/")
		moved = append(moved, siteRegistry+"/"+strings.ReplaceAll(host, ":", "_")+"/"+rest)
	}
	slices.Sort(moved)
	return slices.Compact(moved)
}

// encodings are the ways in which people's editors and shells store a text.
var encodings = map[string]func(string) string{
	"plain":            func(content string) string { return content },
	"crlf":             withCRLF,
	"bom":              func(content string) string { return "\ufeff" + content },
	"no-final-newline": func(content string) string { return strings.TrimSuffix(content, "\n") },
	"powershell":       asPowerShellWrites,
}

func withCRLF(content string) string { return strings.ReplaceAll(content, "\n", "\r\n") }

// asPowerShellWrites returns little-endian UTF-16 with a byte order mark.
func asPowerShellWrites(content string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + withCRLF(content))) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

func drawEncoding(t *rapid.T, names ...string) func(string) string {
	return encodings[rapid.SampledFrom(names).Draw(t, "encoding")]
}

// readCases returns the files of testdata/cases by name. Each holds inputs, the images that they need as "want",
// and as "after/NAME" what a rewrite makes of a file. The header may give --runtime and notes to expect.
func readCases(t testing.TB) map[string]*txtar.Archive {
	paths, err := filepath.Glob("testdata/cases/*.txtar")
	must(t, err)
	cases := map[string]*txtar.Archive{}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		must(t, err)
		cases[strings.TrimSuffix(filepath.Base(path), ".txtar")] = archive
	}
	return cases
}

func TestCases(t *testing.T) {
	for caseName, archive := range readCases(t) {
		for encodingName, encode := range encodings {
			t.Run(caseName+"/"+encodingName, func(t *testing.T) { unpackCase(t, archive, encode).run(t) })
		}
	}
}

// inputCase is a case whose inputs are in a folder.
type inputCase struct {
	folder   string
	runtimes []string

	wantImages []string
	wantNotes  []string
	wantFiles  map[string]string
}

func unpackCase(t *testing.T, archive *txtar.Archive, encode func(string) string) inputCase {
	c := inputCase{
		folder:    t.TempDir(),
		runtimes:  headerValues(archive, "args: --runtime "),
		wantNotes: headerValues(archive, "note: "),
		wantFiles: map[string]string{},
	}
	for _, file := range archive.Files {
		content := string(file.Data)
		if name, ok := strings.CutPrefix(file.Name, "after/"); ok {
			c.wantFiles[name] = encode(content)
		} else if file.Name == "want" {
			c.wantImages = strings.Fields(content)
		} else {
			must(t, Write([]Change{{Path: filepath.Join(c.folder, file.Name), New: []byte(encode(content))}}))
		}
	}
	return c
}

func headerValues(archive *txtar.Archive, prefix string) []string {
	var values []string
	for line := range strings.SplitSeq(string(archive.Comment), "\n") {
		if value, ok := strings.CutPrefix(line, prefix); ok {
			values = append(values, value)
		}
	}
	return values
}

func (c inputCase) scan(t *testing.T, mapping *ref.Mapping) *manifests.Result {
	t.Helper()
	options := manifests.Options{Paths: []string{c.folder}, Runtimes: c.runtimes, Mapping: mapping}
	scanned, err := manifests.Scan(t.Context(), options)
	must(t, err)
	return scanned
}

func (c inputCase) rewriteInPlace(t *testing.T, mapping *ref.Mapping) *Report {
	t.Helper()
	report, err := ApplyInputs(t.Context(), c.scan(t, mapping), Options{Mapping: mapping}, Output{InPlace: true})
	must(t, err)
	return report
}

func (c inputCase) run(t *testing.T) {
	first := c.scan(t, nil)
	if diff := cmp.Diff(c.wantImages, imageNames(first)); diff != "" {
		t.Fatalf("scan: %s", diff)
	}
	said := fmt.Sprintln(first.Notes)
	for _, gap := range first.Gaps {
		said += fmt.Sprintln(gap, gap.Fix)
	}
	for _, want := range c.wantNotes {
		if !strings.Contains(said, want) {
			t.Errorf("no note or gap says %q: %s", want, said)
		}
	}

	mapping := siteMapping(t)
	c.rewriteInPlace(t, mapping)
	for name, want := range c.wantFiles {
		got, err := os.ReadFile(filepath.Join(c.folder, name))
		must(t, err)
		if diff := cmp.Diff(want, string(got)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	if diff := cmp.Diff(inSite(c.wantImages...), imageNames(c.scan(t, nil))); diff != "" {
		t.Errorf("scan of the result: %s", diff)
	}
	if diff := cmp.Diff(c.wantImages, imageNames(c.scan(t, mapping))); diff != "" {
		t.Errorf("sources of the result: %s", diff)
	}
	if second := c.rewriteInPlace(t, mapping); second.Changed {
		t.Errorf("a second rewrite changes %s", second.Files)
	}
}

// referencePlaces are documents in which %s is a whole reference.
var referencePlaces = []string{
	"kind: Pod\nspec:\n  containers:\n  - name: é\n    image: %s # a comment\n",
	"kind: Pod\nspec: {containers: [{name: \"ü\", image: '%s'}]}\n",
	"kind: Job\nspec:\n  template:\n    spec:\n      initContainers:\n        - image: >-\n            %s\n",
	"kind: Pod\nspec:\n  containers:\n  - image: &a \"%s\"\n  - image: *a\n",
	"env:\n- name: AGENT_IMAGE\n  value: %s\n- {name: DB, value: \"db:5432\"}\n",
	"args: [--verbose, \"--agent-image=%s\"]\n",
	"args:\n- -shell-image\n- !!str %s\n",
	"data:\n  pod.yaml: |\n    # inner\n    containers:\n\n    - image: %s\n",
	"data: {values: \"{\\\"note\\\": \\\"\\u00e9\\\", \\\"proxy\\\": {\\\"image\\\": \\\"%s\\\"}}\"}\n",
	"{\n\t\"kind\": \"Pod\",\n\t\"spec\": {\"containers\": [{\"image\": \"%s\"}]}\n}\n",
	"data:\n  config.toml: |\n    [runner]\n    helper_image = \"%s\"\n",
	"source: {url: \"docker://%s\"}\n",
}

func TestRewriteProperties(t *testing.T) {
	const (
		host    = `(quay\.io/|git\.example\.com:5050/|index\.docker\.io/|)`
		path    = `(acme/|a-b/c_d/|)x[a-z0-9]{0,6}`
		version = `(:v[0-9]\.[0-9A-Za-z_-]{1,5}|:main@sha256:[a-f0-9]{64}|@sha256:[a-f0-9]{64})`
	)
	references := rapid.StringMatching(host + path + version)
	separators := rapid.SampledFrom([]string{"---\n", "---\n---\n", "--- # nothing\n"})
	options := manifests.Options{Mapping: siteMapping(t)}

	proptest.Check(t, func(t *rapid.T) {
		var before, after strings.Builder
		var names []string
		for range rapid.IntRange(1, 6).Draw(t, "documents") {
			place := separators.Draw(t, "separator") + rapid.SampledFrom(referencePlaces).Draw(t, "place")
			spelling := references.Draw(t, "reference")
			image, err := ref.Parse(spelling)
			must(t, err)
			names = append(names, image.String())
			fmt.Fprintf(&before, place, spelling)
			fmt.Fprintf(&after, place, inSite(image.String())[0])
		}
		encode := drawEncoding(t, slices.Sorted(maps.Keys(encodings))...)

		once := rewriteText(t, encode(before.String()), options)
		if diff := cmp.Diff(encode(after.String()), once); diff != "" {
			t.Fatalf("other bytes differ:\n%s", diff)
		}
		if diff := cmp.Diff(inSite(names...), imageNames(scanText(t, once, manifests.Options{}))); diff != "" {
			t.Fatalf("the scan of the result is not the mapped scan:\n%s", diff)
		}
		if rewriteText(t, once, options) != once {
			t.Fatal("rewriting twice differs from once")
		}
	})
}

// FuzzRewrite checks that no text makes scan or rewrite fail other than with an error, and that a rewrite settles.
func FuzzRewrite(f *testing.F) {
	for _, place := range referencePlaces {
		f.Add(fmt.Sprintf(place, "quay.io/acme/app:1.0"))
	}
	cases := readCases(f)
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		for _, file := range cases[name].Files {
			f.Add(string(file.Data))
		}
	}
	mapping := siteMapping(f)
	tryRewrite := func(t *testing.T, content string) (string, bool) {
		scanned, err := manifests.Scan(t.Context(), fromStdin(content, manifests.Options{Mapping: mapping}))
		if err != nil {
			return "", false
		}
		repointed, err := Inputs(t.Context(), scanned, Options{Mapping: mapping})
		if err != nil || len(repointed.Files) != 1 {
			return "", false
		}
		return string(repointed.Files[0].New), true
	}
	f.Fuzz(func(t *testing.T, content string) {
		once, ok := tryRewrite(t, content)
		if !ok {
			return
		}
		if twice, ok := tryRewrite(t, once); ok && twice != once {
			t.Fatalf("a second rewrite changes %q to %q", once, twice)
		}
	})
}
