package safefile

import (
	"io/fs"
	"os"
	"slices"
	"testing"
	"testing/fstest"
)

func TestNarrowed(t *testing.T) {
	for _, c := range []struct{ perm, old, want fs.FileMode }{
		{0o666, 0o600, 0o600},
		{0o600, 0o644, 0o600},
		{0o777, 0o640, 0o750},
		{0o666, 0o755, 0o644},
	} {
		if got := narrowed(c.perm, c.old); got != c.want {
			t.Errorf("%o over %o: got %o, want %o", c.perm, c.old, got, c.want)
		}
	}
}

func TestRemoveLeftovers(t *testing.T) {
	dir := t.TempDir()
	ofAnotherFile := "tools/" + tempPrefix("other") + "7"
	files := fstest.MapFS{"tools/" + tempPrefix("big") + "7": {}, ofAnotherFile: {}, "tools/.notes": {}}
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer root.Close()

	if err := RemoveLeftovers(root, []string{"tools/big", "absent/big"}); err != nil {
		t.Fatal(err)
	}
	left, _ := fs.Glob(root.FS(), "tools/*")
	if want := []string{ofAnotherFile, "tools/.notes"}; !slices.Equal(left, want) {
		t.Errorf("left %v, want %v", left, want)
	}
}
