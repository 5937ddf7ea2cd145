package safefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/airgap-tools/airgap/internal/hint"
)

func nothingWatched(string) []Watched { return nil }

// oldFile makes a file that holds "old text", and returns the change that makes it "new".
func oldFile(t *testing.T, path string) Change {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte("old text\n"), 0o640))
	return Change{Path: path, Old: []byte("old text\n"), New: []byte("new\n")}
}

func TestApplyKeepsModeOwnerAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	direct := oldFile(t, "real")
	viaLink := direct
	viaLink.Path = "link"
	hardLinked := oldFile(t, "hard")
	must(t, os.Symlink("real", "link"))
	must(t, os.Symlink("later", "dangling"))
	must(t, os.Link("hard", "twin"))
	// Only root can give a file away, and only some file systems have attributes.
	owner := os.Getuid()
	if os.Chown("real", 1234, 1234) == nil {
		owner = 1234
	}
	hasAttribute := unix.Setxattr("real", "user.note", []byte("x"), 0) == nil

	must(t, Apply([]Change{
		viaLink,
		direct,
		hardLinked,
		{Path: "dangling", New: []byte("made")},
		{Path: "a/b/auth", New: []byte("s"), Secret: true},
	}, nothingWatched))

	wantTree(t, "a a/b a/b/auth=s dangling=made hard=new later=made link=new real=new twin=new")
	modes := map[string]fs.FileMode{"real": 0o640, "link": fs.ModeSymlink | 0o777, "a/b/auth": 0o600, "later": 0o644}
	for path, want := range modes {
		info, err := os.Lstat(path)
		must(t, err)
		if info.Mode() != want {
			t.Errorf("%s: got %v, want %v", path, info.Mode(), want)
		}
	}
	if info, _ := os.Stat("real"); int(info.Sys().(*syscall.Stat_t).Uid) != owner {
		t.Error("the owner changed")
	}
	if _, err := unix.Getxattr("real", "user.note", make([]byte, 1)); hasAttribute && err != nil {
		t.Errorf("the extended attribute is lost: %v", err)
	}
}

func TestApplyChangesAllOrNothing(t *testing.T) {
	for want, bad := range map[string]Change{
		"has changed since it was read": {Path: "b", Old: []byte("other"), New: []byte("x")},
		"not a directory":               {Path: "b/c", New: []byte("x")},
		"not a regular file":            {Path: ".", New: []byte("x")},
		"in two ways":                   {Path: "./a", Old: []byte("old text\n"), New: []byte("x")},
		"has changed since":             {Path: "b", New: []byte("x")},
	} {
		t.Chdir(t.TempDir())
		good := oldFile(t, "a")
		oldFile(t, "b")
		err := Apply([]Change{good, {Path: "d/e", New: []byte("x")}, bad}, nothingWatched)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if hint.Fix(err) == "" {
			t.Errorf("%v has no fix", err)
		}
		wantTree(t, "a=old text b=old text")
	}
}

func TestLateFailureIsUndone(t *testing.T) {
	t.Chdir(t.TempDir())
	files, err := locateAll([]Change{oldFile(t, "a"), {Path: "new/made", New: []byte("x")}, oldFile(t, "b")})
	must(t, err)
	all := &transaction{files: files, watched: nothingWatched}
	must(t, all.stage())
	must(t, os.Remove(files[2].temp))
	if err := all.commit(); err == nil {
		t.Error("the failure was not reported")
	}
	all.cleanUp()
	wantTree(t, "a=old text b=old text")
}

func TestStagingAvoidsWatchedFolders(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	folder := filepath.Join(top, "drop-ins")
	file, err := locate(oldFile(t, filepath.Join(folder, "10.conf")))
	must(t, err)
	for name, test := range map[string]struct {
		watched []Watched
		want    []string
	}{
		"not watched":        {want: []string{folder}},
		"hidden files safe":  {watched: []Watched{{Folder: folder}}, want: []string{top, folder}},
		"hidden files count": {watched: []Watched{{Folder: folder, ReadsHidden: true}}, want: []string{top}},
	} {
		got := file.stagingFolders(func(string) []Watched { return test.watched })
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
