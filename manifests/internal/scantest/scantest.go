// Package scantest lets the tests of a format scan and rewrite a few files, as the commands would.
package scantest

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Site is the registry that Rewrite moves images to.
const Site = "reg.site/m"

// Files makes a working folder with the files of a txtar archive.
func Files(t *testing.T, archive string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := txtar.Write(txtar.Parse([]byte(archive)), "."); err != nil {
		t.Fatal(err)
	}
}

// Result is a scan that has succeeded.
type Result struct {
	*manifests.Result
	t *testing.T
}

// Scan reads the working folder, unless the options name other inputs.
func Scan(t *testing.T, o manifests.Options) Result {
	t.Helper()
	result, err := manifests.Scan(t.Context(), withDefaultInput(o))
	if err != nil {
		t.Fatal(hint.Text(err))
	}
	return Result{result, t}
}

// ForSite returns the options of a rewrite's scan, which knows the site's registry.
func ForSite(t *testing.T) manifests.Options {
	t.Helper()
	return manifests.Options{Mapping: siteMapping(t)}
}

// WantError checks that a scan fails with an error that has a text, in its cause or its fix.
func WantError(t *testing.T, o manifests.Options, text string) {
	t.Helper()
	_, err := manifests.Scan(t.Context(), withDefaultInput(o))
	if !strings.Contains(hint.Text(err), text) {
		t.Errorf("got the error %q, want %q in it", hint.Text(err), text)
	}
}

func withDefaultInput(o manifests.Options) manifests.Options {
	if !o.NamesInput() {
		o.Paths = []string{"."}
	}
	return o
}

// WantImages checks the whole list of images, which is sorted.
func (r Result) WantImages(want ...string) {
	r.t.Helper()
	var got []string
	for _, need := range r.Needs() {
		got = append(got, need.Ref.String())
	}
	if diff := cmp.Diff(want, got); diff != "" {
		r.t.Errorf("images (-want +got):\n%s", diff)
	}
}

// WantNote checks that some note has a text.
func (r Result) WantNote(text string) {
	r.t.Helper()
	wantNote(r.t, r.Notes, text)
}

// WantGap checks that some open gap has a code, and a text in its place, its message or its fix.
func (r Result) WantGap(code record.GapCode, text string) {
	r.t.Helper()
	wantGap(r.t, r.Gaps, code, text)
}

// WantNoGap checks that no gap is open.
func (r Result) WantNoGap() {
	r.t.Helper()
	if open := r.Gaps.Open(); len(open) > 0 {
		r.t.Errorf("got the gaps %q", open)
	}
}

func wantGap(t *testing.T, gaps record.Gaps, code record.GapCode, text string) {
	t.Helper()
	for _, gap := range gaps.Open() {
		if gap.Code == code && strings.Contains(hint.Format(gap.String(), gap.Fix), text) {
			return
		}
	}
	t.Errorf("no gap of the code %s has %q: %q", code, text, gaps)
}

func wantNote(t *testing.T, notes []manifests.Note, text string) {
	t.Helper()
	for _, note := range notes {
		if strings.Contains(note.String(), text) {
			return
		}
	}
	t.Errorf("no note has %q: %q", text, notes)
}

// Rewritten is a rewrite that has succeeded.
type Rewritten struct {
	*manifests.Repointed
	t *testing.T
}

// Rewrite moves every image to Site, and writes nothing.
func (r Result) Rewrite() Rewritten {
	r.t.Helper()
	return r.RewriteWith(r.Plan())
}

// Plan returns the plan that moves every image to Site.
func (r Result) Plan() manifests.Plan {
	r.t.Helper()
	mapping := siteMapping(r.t)
	plan := manifests.Plan{Targets: map[*manifests.Finding]ref.Ref{}, Sources: &manifests.Sources{Mapping: mapping}}
	for _, finding := range r.Findings {
		target, err := mapping.Target(finding.Source)
		if err != nil {
			r.t.Fatal(err)
		}
		plan.Targets[finding] = target
	}
	return plan
}

func siteMapping(t *testing.T) *ref.Mapping {
	t.Helper()
	mapping, err := ref.NewMapping(Site, ref.LayoutHost)
	if err != nil {
		t.Fatal(err)
	}
	return mapping
}

// RewriteWith is Rewrite for another plan.
func (r Result) RewriteWith(plan manifests.Plan) Rewritten {
	r.t.Helper()
	repointed, err := r.Repoint(r.t.Context(), plan)
	if err != nil {
		r.t.Fatal(hint.Text(err))
	}
	return Rewritten{repointed, r.t}
}

// WantText checks that the new content of a file has a text.
func (r Rewritten) WantText(path, text string) {
	r.t.Helper()
	for _, file := range r.Files {
		if file.Path != path {
			continue
		}
		if !strings.Contains(string(file.New), text) {
			r.t.Errorf("%s lacks\n%s\nin\n%s", path, text, file.New)
		}
		return
	}
	r.t.Errorf("%s is not among the files", path)
}

// WantNote checks that some note of the rewrite has a text.
func (r Rewritten) WantNote(text string) {
	r.t.Helper()
	wantNote(r.t, r.Notes, text)
}

// WantGap checks that the rewrite has an open gap with a code and a text.
func (r Rewritten) WantGap(code record.GapCode, text string) {
	r.t.Helper()
	wantGap(r.t, r.Gaps, code, text)
}

// WantNoChange checks that the rewrite leaves every file as it is.
func (r Rewritten) WantNoChange() {
	r.t.Helper()
	for _, file := range r.Files {
		if diff := cmp.Diff(string(file.Old), string(file.New)); diff != "" {
			r.t.Errorf("%s has changed:\n%s", file.Path, diff)
		}
	}
}

// Apply writes the files.
func (r Rewritten) Apply() {
	r.t.Helper()
	for _, file := range r.Files {
		if err := os.WriteFile(file.Path, file.New, 0o600); err != nil {
			r.t.Fatal(err)
		}
	}
}

// WantAttachments checks the whole list of the files that are to be carried.
func (r Result) WantAttachments(want ...manifests.Attachment) {
	r.t.Helper()
	if diff := cmp.Diff(want, r.Attachments); diff != "" {
		r.t.Errorf("attachments (-want +got):\n%s", diff)
	}
}
