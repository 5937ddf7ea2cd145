package archive

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// planBlobs lays out a bundle of the given blobs. Their entries have Data only if inMemory is set.
func planBlobs(t *testing.T, inMemory bool, blobs ...string) *Layout {
	t.Helper()
	var entries []Entry
	for _, blob := range blobs {
		entry := Entry{Kind: Blob, Digest: digest.FromString(blob), Size: int64(len(blob))}
		if inMemory {
			entry.Data = []byte(blob)
		}
		entries = append(entries, entry)
	}
	layout, err := Plan([]byte("{}"), []byte(`{"format":1}`), entries, nil)
	check(t, err)
	return layout
}

// begin starts a bundle whose blobs are all still to come.
func begin(t *testing.T, path string, split int64, blobs ...string) *Writer {
	t.Helper()
	w, err := Create(path, split)
	check(t, err)
	check(t, w.Start(planBlobs(t, false, blobs...)))
	return w
}

// fill writes what each blob still lacks.
func fill(t *testing.T, w *Writer, blobs ...string) {
	t.Helper()
	for _, blob := range blobs {
		for _, piece := range w.Pieces(digest.FromString(blob)) {
			_, err := piece.Write([]byte(blob[piece.At+piece.Done : piece.At+piece.Size]))
			check(t, err)
		}
	}
}

func writeBundle(t *testing.T, path string, split int64, blobs ...string) {
	t.Helper()
	w := begin(t, path, split, blobs...)
	defer w.Close()
	fill(t, w, blobs...)
	check(t, w.Commit())
}

func expectFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, want) {
		t.Errorf("got the files %q, want %q", names, want)
	}
}

func TestResumeMovesWhatAnEarlierLayoutHad(t *testing.T) {
	kept := strings.Repeat("0123456789", worthKeeping/10+1)
	larger := kept + kept // it stands before kept
	for name, c := range map[string]struct{ first, second []string }{
		"towards the end":   {first: []string{kept}, second: []string{larger, kept}},
		"towards the start": {first: []string{larger, kept}, second: []string{kept}},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "b.tar")
			w := begin(t, path, 0, c.first...)
			fill(t, w, kept)
			if !w.Close() {
				t.Fatal("the first run left nothing to resume")
			}

			w = begin(t, path, 0, c.second...)
			defer w.Close()
			if w.Done() != int64(len(kept)) {
				t.Errorf("kept %d bytes of %d", w.Done(), len(kept))
			}
			fill(t, w, c.second...)
			check(t, w.Commit())
			got, err := os.ReadFile(path)
			check(t, err)
			if !bytes.Equal(got, pack(t, planBlobs(t, true, c.second...))) {
				t.Error("the bundle differs from one written in a single run")
			}
		})
	}
}

func TestOneWriterAtATime(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "b.tar")
	w := begin(t, path, 0, "blob")
	if _, err := Create(path, 0); err == nil || err.Error() != "another airgap is writing "+path {
		t.Errorf("a second writer: got %v", err)
	}
	if _, err := Open(path); err == nil || err.Error() != path+" is not finished" {
		t.Errorf("a reader: got %v", err)
	}
	w.Close()
	expectFiles(t, dir)
}

func TestVolumesAndWholeBundlesReplaceEachOther(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "b.tar")
	writeBundle(t, path, 0, "blob")
	writeBundle(t, path, 4096, "blob")
	expectFiles(t, dir, "b.tar.001", "b.tar.002", "b.tar.sha256")

	r, err := Open(path + ".002")
	check(t, err)
	layout := planBlobs(t, false, "blob")
	for split, want := range map[int64]bool{4096: true, 5000: false, 0: false} {
		if got := r.Matches(layout, split); got != want {
			t.Errorf("Matches with a split of %d: got %v", split, got)
		}
	}
	check(t, r.Close())

	writeBundle(t, path, 0, "blob")
	expectFiles(t, dir, "b.tar")
}

func TestAMissingVolumeIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "b.tar")
	writeBundle(t, path, 8192, strings.Repeat("x", 20_000))
	check(t, os.Remove(path+".002"))
	r, err := Open(path)
	check(t, err)
	defer r.Close()
	want := hint.Format("the volume "+path+".002 is missing", "put all the volumes in one folder")
	if got := hint.Text(r.BadVolumes); got != want {
		t.Errorf("got %q", got)
	}
}

func TestADamagedBlobIsNeverGivenWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "b.tar")
	data := bytes.Replace(pack(t, planBlobs(t, true, "right")), []byte("right"), []byte("wrong"), 1)
	check(t, os.WriteFile(path, data, 0o600))
	r, err := Open(path)
	check(t, err)
	defer r.Close()
	content, err := r.Open(digest.FromString("right"))
	check(t, err)

	var got bytes.Buffer
	err = content.CopyTo(t.Context(), &got)
	if !errors.As(err, new(*Damage)) || got.Len() > 0 {
		t.Errorf("got %q, %v", got.String(), err)
	}
}
