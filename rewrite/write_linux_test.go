package rewrite

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// oldFile makes a file that holds "old", and returns the change that makes it "new".
func oldFile(t *testing.T, path string) Change {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte("old"), 0o640))
	return Change{Path: path, Old: []byte("old"), New: []byte("new")}
}

func TestNoTemporaryFileWhereRuntimesRead(t *testing.T) {
	t.Chdir(t.TempDir())
	viaLink := oldFile(t, "store/dropins/10.conf")
	must(t, os.Symlink("store/dropins", "crio.conf.d"))
	viaLink.Path = "crio.conf.d/10.conf"
	changes := []Change{
		oldFile(t, "crio/crio.conf.d/sub/10.conf"),
		{Path: "crio/crio.conf.d/99.conf", New: []byte("x")},
		oldFile(t, "kubernetes/manifests/etcd.yaml"),
		viaLink,
	}
	watch, err := unix.InotifyInit1(unix.IN_NONBLOCK)
	must(t, err)
	defer func() { must(t, unix.Close(watch)) }()
	for _, change := range changes {
		_, err := unix.InotifyAddWatch(watch, filepath.Dir(change.Path), unix.IN_CREATE|unix.IN_MODIFY)
		must(t, err)
	}

	must(t, Write(changes))

	events := make([]byte, 4096)
	if n, _ := unix.Read(watch, events); n > 0 {
		t.Errorf("a file was made or written in a watched folder: %q", events[:n])
	}
	must(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		if string(content) == "old" || strings.HasSuffix(path, ".tmp") {
			t.Errorf("%s is left, and holds %q", path, content)
		}
		return err
	}))
}

func TestASecretThatIsOpenIsAChange(t *testing.T) {
	change := oldFile(t, filepath.Join(t.TempDir(), "auth.json"))
	change.New = change.Old
	change.Secret = true
	if !change.Changed() {
		t.Fatal("a secret that its group can read needs no change")
	}
	must(t, Write([]Change{change}))
	if change.Changed() {
		t.Error("the secret is still open")
	}
}
