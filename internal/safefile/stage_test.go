package safefile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestApplyTakesAwayWhatAKilledRunLeft(t *testing.T) {
	folder := t.TempDir()
	changes := []Change{{Path: filepath.Join(folder, "a.yaml"), New: []byte("new")}}
	unwatched := func(string) []Watched { return nil }
	files, err := locateAll(changes)
	if err != nil {
		t.Fatal(err)
	}
	killed := &transaction{files: files, watched: unwatched}
	if err := killed.stage(); err != nil {
		t.Fatal(err)
	}

	if err := Apply(changes, unwatched); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(folder); len(entries) != 1 || entries[0].Name() != "a.yaml" {
		t.Errorf("the folder holds %v", entries)
	}
}
