package rewrite

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// oldFile makes a file that holds "old", and returns the change that makes it "new".
func oldFile(t *testing.T, path string) Change {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte("old text\n"), 0o640))
	return Change{Path: path, Old: []byte("old text\n"), New: []byte("new\n")}
}

// tree returns every file and folder below the working folder, with the files' contents.
func tree(t *testing.T) string {
	t.Helper()
	var entries []string
	must(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		entries = append(entries, strings.TrimSuffix(path+"="+strings.TrimSpace(string(data)), "="))
		return err
	}))
	return strings.Join(entries[1:], " ")
}

func wantTree(t *testing.T, want string) {
	t.Helper()
	if got := tree(t); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWriteKeepsModeOwnerAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	linked, hard := oldFile(t, "real"), oldFile(t, "hard")
	must(t, os.Symlink("real", "link"))
	must(t, os.Symlink("later", "dangling"))
	must(t, os.Link("hard", "twin"))
	owner := os.Getuid()
	if os.Chown("real", 1234, 1234) == nil {
		owner = 1234
	}
	attributes := unix.Setxattr("real", "user.note", []byte("x"), 0) == nil
	viaLink := linked
	viaLink.Path = "link"
	must(t, Write([]Change{viaLink, linked, hard, {Path: "dangling", New: []byte("made")}, {Path: "a/b/auth", New: []byte("s"), Secret: true}}))

	wantTree(t, "a a/b a/b/auth=s dangling=made hard=new later=made link=new real=new twin=new")
	for path, want := range map[string]fs.FileMode{"real": 0o640, "link": fs.ModeSymlink | 0o777, "a/b/auth": 0o600, "later": 0o644} {
		if info, err := os.Lstat(path); err != nil || info.Mode() != want {
			t.Errorf("%s: got %v, %v; want %v", path, info.Mode(), err, want)
		}
	}
	if info, _ := os.Stat("real"); int(info.Sys().(*syscall.Stat_t).Uid) != owner {
		t.Error("the owner changed")
	}
	if _, err := unix.Getxattr("real", "user.note", make([]byte, 1)); attributes && err != nil {
		t.Errorf("the extended attribute is lost: %v", err)
	}
}

func TestWriteChangesAllOrNothing(t *testing.T) {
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
		if err := Write([]Change{good, {Path: "d/e", New: []byte("x")}, bad}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		wantTree(t, "a=old text b=old text")
	}
}

func TestNoTemporaryFileWhereRuntimesRead(t *testing.T) {
	t.Chdir(t.TempDir())
	changes := []Change{
		oldFile(t, "crio/crio.conf.d/sub/10.conf"), {Path: "crio/crio.conf.d/99.conf", New: []byte("x")},
		oldFile(t, "kubernetes/manifests/etcd.yaml"), oldFile(t, "store/dropins/10.conf"),
	}
	must(t, os.Symlink("store/dropins", "crio.conf.d"))
	changes[3].Path = "crio.conf.d/10.conf"
	watch, err := unix.InotifyInit1(unix.IN_NONBLOCK)
	must(t, err)
	defer func() { must(t, unix.Close(watch)) }()
	for _, c := range changes {
		_, err := unix.InotifyAddWatch(watch, filepath.Dir(c.Path), unix.IN_CREATE|unix.IN_MODIFY)
		must(t, err)
	}
	must(t, Write(changes))
	events := make([]byte, 4096)
	if n, _ := unix.Read(watch, events); n > 0 {
		t.Errorf("a file was made or written in a watched folder: %q", events[:n])
	}
	if got := tree(t); strings.Contains(got, "old") || strings.Contains(got, ".tmp") {
		t.Error(got)
	}
}

func TestDiff(t *testing.T) {
	for want, c := range map[string]Change{
		"--- f\n+++ f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n":                  {Path: "f", Old: []byte("a\nb\n"), New: []byte("a\nc\n")},
		"--- /dev/null\n+++ f\n@@ -0,0 +1 @@\n+a\n":                    {Path: "f", New: []byte("a\n")},
		"--- f\n+++ f\n@@ -1 +1 @@\n-a\n+b\n":                          {Path: "f", Old: []byte("\xff\xfea\x00\n\x00"), New: []byte("\xff\xfeb\x00\n\x00")},
		"Files /dev/null and f differ (not shown: it holds a login)\n": {Path: "f", New: []byte("pw"), Secret: true},
		"": {Path: "f", Old: []byte("a"), New: []byte("a")},
	} {
		if got := c.Diff(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
