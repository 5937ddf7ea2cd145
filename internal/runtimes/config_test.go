package runtimes

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/airgap-tools/airgap/internal/text"
)

// memoryFiles is a Files that holds each file's text by its path.
type memoryFiles map[string]string

func (m memoryFiles) fs() fs.FS {
	files := fstest.MapFS{}
	for path, content := range m {
		files[path] = &fstest.MapFile{Data: []byte(content)}
	}
	return files
}

func (m memoryFiles) ReadText(path string) (string, error) {
	data, err := fs.ReadFile(m.fs(), strings.TrimPrefix(filepath.ToSlash(path), "/"))
	return string(data), err
}

func (m memoryFiles) ReadDir(path string) ([]fs.DirEntry, error) {
	return fs.ReadDir(m.fs(), strings.TrimPrefix(filepath.ToSlash(path), "/"))
}

// pauseCase gives the pause image, the kinds of warning and the files that SetPause edits; or how an error starts.
type pauseCase struct {
	release string
	files   memoryFiles
	want    string
}

func TestCRIOPause(t *testing.T) {
	const table = "[crio.image]\n"
	const backup = "crio.conf.d/1.conf.77.2024-01-01@10:00:00~"
	setting := func(image string) string { return "crio.image.pause_image = '" + image + "'\n" }
	for name, test := range map[string]pauseCase{
		"commented out": {
			files: memoryFiles{"crio.conf": table + "# pause_image = 'a'\n"},
			want:  "default; edits crio.conf",
		},
		"lexical order": {
			files: memoryFiles{
				"crio.conf":         table,
				"crio.conf.d/100-x": setting("a"),
				"crio.conf.d/99/.y": setting("b"),
			},
			want: "b crio.conf.d/99/.y:1; edits crio.conf.d/99/.y",
		},
		"backup": {
			files: memoryFiles{"crio.conf.d/1.conf": setting("a"), backup: setting("b")},
			want:  "b " + backup + ":1; backup; edits " + backup + " crio.conf.d/1.conf",
		},
		"wrong table": {
			files: memoryFiles{"crio.conf": "[crio.runtime]\npause_image = 'a'\n"},
			want:  "default; ignored; edits crio.conf",
		},
		"empty": {
			files: memoryFiles{"crio.conf": table + "pause_image = ''\n"},
			want:  " crio.conf:2; broken; edits crio.conf",
		},
		"before drop-ins": {
			release: "1.16",
			files:   memoryFiles{"crio.conf": table, "crio.conf.d/a": setting("a")},
			want:    "default; ignored; edits crio.conf",
		},
		"stray file": {
			files: memoryFiles{"crio.conf": table, "crio.conf.d/README": "read me\n"},
			want:  "crio.conf.d/README:1:",
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.run(t, func() (*Config, error) {
				return LoadCRIO(test.files, "crio.conf", "crio.conf.d", parseVersion(t, test.release))
			})
		})
	}
}

func TestContainerdPause(t *testing.T) {
	const (
		root    = "n/config.toml"
		v2Table = "[plugins.\"io.containerd.grpc.v1.cri\"]\n"
		v3Table = "[plugins.'io.containerd.cri.v1.images'.pinned_images]\n"
	)
	tableInImport := func() memoryFiles {
		return memoryFiles{
			root: "version = 2\nimports = ['/etc/containerd/conf.d/*.toml']\n" + v2Table + "sandbox_image = 'a'\n",

			"n/conf.d/gpu.toml": v2Table,
		}
	}
	const bothKeys = "version = 3\n" + v3Table + "sandbox = 'a'\n" + v2Table + "sandbox_image = 'b'\n"
	for name, test := range map[string]pauseCase{
		"version 1": {
			files: memoryFiles{root: "[plugins.cri]\nsandbox_image = 'a'\n"},
			want:  "a n/config.toml:2; edits n/config.toml",
		},
		"version 4": {
			files: memoryFiles{root: "version = 4\n" + v3Table + "sandbox = 'a'\n"},
			want:  "a n/config.toml:3; edits n/config.toml",
		},
		"version 5": {
			files: memoryFiles{root: "version = 5\n"},
			want:  "n/config.toml:1: the version is 5",
		},
		"no version line": {
			files: memoryFiles{root: v2Table + "sandbox_image = 'a'\n"},
			want:  "default; ignored; edits n/config.toml",
		},
		"empty file": {
			files: memoryFiles{root: ""},
			want:  "default; edits n/config.toml",
		},
		"new key, old file": {
			files: memoryFiles{root: "version = 2\n" + v3Table + "sandbox = 'a'\n"},
			want:  "default; ignored; edits n/config.toml",
		},
		"old key, new file": {
			files: memoryFiles{root: "version = 3\n" + v2Table + "sandbox_image = 'a'\n"},
			want:  "a n/config.toml:3 or default; ignored; edits n/config.toml",
		},
		"both keys on 2.2": {
			release: "2.2",
			files:   memoryFiles{root: bothKeys},
			want:    "a n/config.toml:3; ignored; edits n/config.toml",
		},
		"both keys on 2.3": {
			release: "2.3",
			files:   memoryFiles{root: bothKeys},
			want:    "b n/config.toml:5; ignored; edits n/config.toml",
		},
		"no version line on 2.3": {
			release: "2.3",
			files:   memoryFiles{root: v2Table + "sandbox_image = 'a'\n"},
			want:    "a n/config.toml:2; edits n/config.toml",
		},
		"conf.d unasked": {
			release: "2.3.9",
			files:   memoryFiles{root: "version = 4\n", "n/conf.d/1.toml": v3Table + "sandbox = 'a'\n"},
			want:    "a n/conf.d/1.toml:2; edits n/conf.d/1.toml",
		},
		"a short name on 2.3.1": {
			release: "2.3.1",
			files:   memoryFiles{root: "version = 3\n" + v3Table + "sandbox = 'acme/pause:1'\n"},
			want:    "acme/pause:1 n/config.toml:3; broken; edits n/config.toml",
		},
		"file too new": {
			release: "1.7",
			files:   memoryFiles{root: "version = 3\n"},
			want:    "default; broken; edits n/config.toml",
		},
		"CRI disabled": {
			files: memoryFiles{root: "disabled_plugins = ['cri']\n"},
			want:  "default; broken; edits n/config.toml",
		},
		"import replaces": {
			release: "1.7",
			files:   tableInImport(),
			want:    "default; ignored; edits n/conf.d/gpu.toml",
		},
		"import merges": {
			release: "2.0",
			files:   tableInImport(),
			want:    "a n/config.toml:4; edits n/config.toml",
		},
		"import, either": {
			files: tableInImport(),
			want:  "a n/config.toml:4 or default; ignored; edits n/config.toml n/conf.d/gpu.toml",
		},
		"import cycle": {
			files: memoryFiles{
				root:       "version = 2\nimports = ['b.toml']\n",
				"n/b.toml": "imports = ['./config.toml']\n" + v2Table + "sandbox_image = 'b'\n",
			},
			want: "b n/b.toml:3; edits n/b.toml",
		},
		"import not copied": {
			files: memoryFiles{root: "version = 2\nimports = ['/etc/containerd/x.toml']\n"},
			want:  "default; unread; edits n/config.toml",
		},
		"import is newer": {
			files: memoryFiles{
				root:       "version = 2\nimports = ['b.toml']\n",
				"n/b.toml": "version = 3\n" + v3Table + "sandbox = 'b'\n",
			},
			want: "b n/b.toml:3; broken; edits n/b.toml",
		},
		"mirrors and path": {
			files: memoryFiles{
				root: "version = 2\n" + v2Table + "registry.config_path = '/c'\nregistry.mirrors.x.endpoint = []\n",
			},
			want: "default; broken; edits n/config.toml",
		},
		"list of folders": {
			release: "2.1",
			files:   memoryFiles{root: "version = 2\n" + v2Table + "registry.config_path = '/a:/b'\n"},
			want:    "default; ignored; edits n/config.toml",
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.run(t, func() (*Config, error) {
				return LoadContainerd(test.files, root, ContainerdOptions{Release: parseVersion(t, test.release)})
			})
		})
	}
}

// run also checks that after the edits the pause image is the new one, and SetPause has nothing left to do.
func (c pauseCase) run(t *testing.T, load func() (*Config, error)) {
	before, err := load()
	if err != nil {
		if !strings.HasPrefix(err.Error(), c.want) {
			t.Fatal(err)
		}
		return
	}
	got := summarise(before) + "; edits " + strings.Join(setPause(t, before, c.files), " ")
	if got != c.want {
		t.Errorf("got  %s\nwant %s", got, c.want)
	}

	after, err := load()
	if err != nil {
		t.Fatalf("after the edits: %v\n%q", err, c.files)
	}
	isNew := after.Pause != nil && after.Pause.Value == "new"
	if !isNew || after.MaybeDefault {
		t.Errorf("after the edits: %s\n%q", summarise(after), c.files)
	}
	if edited := setPause(t, after, c.files); len(edited) > 0 {
		t.Errorf("a second SetPause edits %s", edited)
	}
}

func summarise(config *Config) string {
	summary := "default"
	if pause := config.Pause; pause != nil {
		summary = fmt.Sprintf("%s %s:%d", pause.Value, pause.File, pause.Line)
	}
	if config.MaybeDefault {
		summary += " or default"
	}
	for _, warning := range config.Warnings {
		summary += "; " + string(warning.Kind)
	}
	return summary
}

// setPause makes the pause image "new" in files, and returns the paths that it has edited.
func setPause(t *testing.T, config *Config, files memoryFiles) []string {
	t.Helper()
	changes, err := config.SetPause("new")
	if err != nil {
		t.Fatal(err)
	}
	var edited []string
	for _, change := range changes {
		content, err := text.Apply(files[change.Path], change.Edits)
		if err != nil {
			t.Fatal(err)
		}
		files[change.Path] = content
		edited = append(edited, change.Path)
	}
	return edited
}

func TestImportsUnderRoot(t *testing.T) {
	files := memoryFiles{
		"r/etc/containerd/config.toml": "version = 2\nimports = ['/opt/*/a.toml', '/none/*.toml']\n",
		"r/opt/x/a.toml":               "imports = ['/gone.toml']\n",
	}
	_, err := LoadContainerd(files, "r/etc/containerd/config.toml", ContainerdOptions{Root: "r"})
	if err == nil || !strings.HasPrefix(err.Error(), "r/opt/x/a.toml:1: the import /gone.toml does not exist") {
		t.Errorf("got %v", err)
	}
}
