package safefile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantTree compares every file and folder below the working folder, written as "folder folder/file=content".
func wantTree(t *testing.T, want string) {
	t.Helper()
	var entries []string
	must(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		entry := filepath.ToSlash(path)
		if data, _ := os.ReadFile(path); len(data) > 0 {
			entry += "=" + strings.TrimSpace(string(data))
		}
		entries = append(entries, entry)
		return err
	}))
	if got := strings.Join(entries[1:], " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWriteTakesOverWhatAKilledRunLeft(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("lock", []byte("old"), 0o666))
	must(t, os.WriteFile("lock.partial", []byte("half of a longer text"), 0o666))
	must(t, Write("lock", []byte("new"), 0o666))
	wantTree(t, "lock=new")
}

func TestFailedWriteLeavesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	err := Write("absent/lock", []byte("new"), 0o666)
	if !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "cannot write absent/lock: ") {
		t.Errorf("got %v", err)
	}
	must(t, os.MkdirAll("folder/full", 0o777))
	if err := Write("folder", []byte("new"), 0o666); err == nil {
		t.Error("a folder was replaced")
	}
	wantTree(t, "folder folder/full")
}

func TestWriteInNamesOnlyWholeFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("out", 0o777))
	root, err := os.OpenRoot("out")
	must(t, err)
	defer root.Close()
	writing := func(content string, outcome error) func(io.Writer) error {
		return func(w io.Writer) error {
			_, err := io.WriteString(w, content)
			return errors.Join(err, outcome)
		}
	}

	must(t, WriteIn(root, "tool", 0o777, writing("whole", nil)))
	damaged := errors.New("wrong digest")
	if err := WriteIn(root, "tool", 0o777, writing("half", damaged)); !errors.Is(err, damaged) {
		t.Errorf("got %v, want the error of the stream", err)
	}
	if err := WriteIn(root, "../tool", 0o777, writing("outside", nil)); err == nil {
		t.Error("a file was written outside the root")
	}
	wantTree(t, "out out/tool=whole")
}
