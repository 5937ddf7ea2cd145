package manifests

import (
	"encoding/hex"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// scanText scans a text on standard input, with one more format.
func scanText(t *testing.T, input string, extra source.Format) (*Result, error) {
	o := Options{Paths: []string{source.Stdin}}
	withExtra := func(env *source.Env, o Options) []source.Format { return append(formats(env, o), extra) }
	return newScan(o, source.NewFiles(strings.NewReader(input)), nil, withExtra).result(t.Context())
}

const hexMark = "#hex "

func inHex(content string) string { return hexMark + hex.EncodeToString([]byte(content)) }

// readHex is a format of files that hold another file.
func readHex(file *source.File, out *source.Found) bool {
	digits, ok := strings.CutPrefix(file.Text, hexMark)
	if !ok {
		return false
	}
	content, _ := hex.DecodeString(digits)
	encode := func(edited string, edits *source.Edits) error {
		edits.Splice(file, text.Edit{End: len(file.Text), Text: inHex(edited)})
		return nil
	}
	inner := &source.File{Input: file.Input, Text: string(content), DecodedFrom: file, Encode: encode}
	out.Files = append(out.Files, inner)
	return true
}

func TestDecodedFileIsReadAndEditedThroughItsParents(t *testing.T) {
	result, err := scanText(t, inHex(inHex("quay.io/acme/api:v3\n")), source.Format{File: readHex})
	if err != nil || len(result.Findings) != 1 {
		t.Fatalf("got %+v, %v", result, err)
	}
	target := ref.Ref{Host: "reg.site", Path: "api", Tag: "v3"}
	repointed, err := result.Repoint(t.Context(), Plan{Targets: map[*Finding]ref.Ref{result.Findings[0]: target}})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := string(repointed.Files[0].New), inHex(inHex("reg.site/api:v3\n")); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFileThatHoldsItselfEnds(t *testing.T) {
	again := func(file *source.File, out *source.Found) bool {
		out.Files = append(out.Files, &source.File{Input: file.Input, Text: file.Text})
		return true
	}
	_, err := scanText(t, "again", source.Format{File: again})
	if err == nil || !strings.Contains(err.Error(), "nested deeper than the limit of 16") {
		t.Errorf("got the error %v", err)
	}
}

func TestRequestsGoByStageAndOnceForAKey(t *testing.T) {
	var resolved []string
	task := func(name string, stage source.Stage, then ...source.Request) source.Request {
		return source.Task{Name: name, At: stage, Run: func(out *source.Found) {
			resolved = append(resolved, name)
			out.Requests = then
		}}
	}
	requests := []source.Request{
		task("review", source.Review),
		task("chart", source.Charts, task("build in chart", source.Builds), task("build", source.Builds)),
		task("build", source.Builds),
		task("build", source.Builds),
	}
	if _, err := scanText(t, "kind: Pod", source.Format{Requests: requests}); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"build", "chart", "build in chart", "review"}, resolved); diff != "" {
		t.Errorf("order (-want +got):\n%s", diff)
	}
}

func TestOrderOfTheFormatsDoesNotMatter(t *testing.T) {
	o := Options{Paths: []string{"../examples/site", "../examples/helm/shop", "../examples/kustomize"}}
	reversed := func(env *source.Env, o Options) []source.Format {
		list := formats(env, o)
		slices.Reverse(list)
		return list
	}
	want, err := Scan(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	got, err := newScan(o, source.NewFiles(nil), nil, reversed).result(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want.Needs(), got.Needs()); diff != "" {
		t.Errorf("images (-listed +reversed):\n%s", diff)
	}
	if diff := cmp.Diff(want.Notes, got.Notes); diff != "" {
		t.Errorf("notes (-listed +reversed):\n%s", diff)
	}
}
