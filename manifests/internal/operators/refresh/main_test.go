package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/operators"
)

func TestReadTable(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	repository := clone(t.TempDir())
	git := func(args ...string) {
		t.Helper()
		args = append([]string{"-c", "user.name=a", "-c", "user.email=a@b"}, args...)
		if _, err := repository.git(args...); err != nil {
			t.Fatal(err)
		}
	}
	git("init")
	for _, release := range []struct{ tag, text string }{
		{"v1.9.0", "// DefaultTag = \"0\"\nconst DefaultTag = \"1\"\n"},
		{"v1.10.0-rc.1", "const DefaultTag = \"2\"\n"},
		{"v1.10.0", "var DefaultTag string = \"3\"\nvar name = os.Getenv(\"DB_IMAGE\")\n"},
		{"v2.0.0", "const Renamed = \"4\"\n"},
	} {
		file := filepath.Join(string(repository), "defaults.go")
		if err := os.WriteFile(file, []byte(release.text), 0o644); err != nil {
			t.Fatal(err)
		}
		git("add", ".")
		git("commit", "-m", release.tag)
		git("tag", release.tag)
	}
	image := &operators.Image{Name: "db", Pinned: []string{"acme.io/db:${DefaultTag}"}}
	image.Set.Image = []operators.Setting{"$DB_IMAGE"}
	operator := &operators.Operator{Read: []string{"defaults.go"}, Images: []*operators.Image{image}}

	table, err := readTable(operator, repository)
	if err != nil {
		t.Fatal(err)
	}
	want := `releases	1.9.0	1.10.0
# name, first release, last release, image, version of the product
$DB_IMAGE	1.10.0	1.10.0
db	1.9.0	1.9.0	acme.io/db:1
db	1.10.0	1.10.0	acme.io/db:3
`
	if table.String() != want {
		t.Errorf("got\n%s\nwant\n%s", table, want)
	}
}
