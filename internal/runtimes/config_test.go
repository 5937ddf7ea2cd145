package runtimes

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/version"
)

func parseVersion(t *testing.T, s string) version.Version {
	t.Helper()
	v, err := version.Parse(s)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func tags(defaults []Default) string {
	var names []string
	for _, d := range defaults {
		names = append(names, strings.NewReplacer("registry.k8s.io/pause:", "R", "k8s.gcr.io/pause:", "G").Replace(d.Image))
	}
	return strings.Join(names, " ")
}

func TestDefaultPause(t *testing.T) {
	for query, want := range map[string]string{
		"crio@1.18": "G3.2", "crio@1.18.99": "G3.2", "crio@1.27": "R3.6 R3.9", "crio@1.27.0": "R3.6", "crio@v1.27.1": "R3.9",
		"crio@1.37.9": "R3.10.1", "crio@1.38": "R3.10.1 newer", "cri-o@1.20.0-0.rhaos4.7.git8921e00.el8.51": "G3.2",
		"containerd@1.6": "G3.6 R3.6", "containerd@1.6.20~ds1": "R3.6", "containerd@2": "R3.10 R3.10.1 R3.10.2",
		"containerd@3": "R3.10.2 newer", "containerd@1.0": "", "cri-dockerd@0.3.16": "R3.9", "kubelet@1.21": "G3.4.1",
	} {
		name, v, _ := strings.Cut(query, "@")
		found, newer := DefaultPause(Name(name), parseVersion(t, v))
		got := tags(found)
		if newer {
			got += " newer"
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
	if got := tags(ContainerdDefaults(3)); got != "R3.10 R3.10.1 R3.10.2" {
		t.Errorf("config version 3 allows %s", got)
	}
}

func TestRecognise(t *testing.T) {
	for s, want := range map[string]string{
		"[crio]\n": CRIO, "# [crio.image]\n# pause_image = \"x\"": CRIO, "crio.image.pause_image = 'x'": CRIO, "[crio.image\nbroken": CRIO,
		"[plugins.'io.containerd.cri.v1.images']": Containerd, "[plugins]\r\n  [plugins.cri]\r\n": Containerd,
		"disabled_plugins = [\"cri\"]": Containerd, "#root = \"/var/lib/containerd\"": Containerd, "version = 2": Containerd,
		"version = 2\noom_score = 1\nimports = [\"conf.d/*.toml\"]": Containerd,
		"version = 2\n[tool]\nname = 'x'":                           "", "[package]\nname = 'containerd'": "", "": "", "nginx:1\n": "",
		"[worker.containerd]\naddress = \"/run/containerd/containerd.sock\"": "",
		"kind: ConfigMap\ndata:\n  x: |\n    [crio.image]\n":                 "", "#!/bin/sh\nA=1\ncat <<E\n[crio.image]\nE": "",
	} {
		if got := Recognise(s); got != want {
			t.Errorf("%q: got %q, want %q", s, got, want)
		}
	}
}

// archive is a Files that holds a txtar's files.
type archive struct{ *txtar.Archive }

func (a archive) fs() fs.FS {
	fsys := fstest.MapFS{}
	for _, file := range a.Files {
		fsys[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	return fsys
}

func (a archive) ReadText(path string) (string, error) {
	data, err := fs.ReadFile(a.fs(), strings.TrimPrefix(filepath.ToSlash(path), "/"))
	return string(data), err
}

func (a archive) ReadDir(path string) ([]fs.DirEntry, error) {
	return fs.ReadDir(a.fs(), strings.TrimPrefix(filepath.ToSlash(path), "/"))
}

const (
	v2 = "[plugins.\"io.containerd.grpc.v1.cri\"]\n"
	v3 = "[plugins.'io.containerd.cri.v1.images'.pinned_images]\n"
)

// Each case gives the pause image, the warnings and the files that SetPause edits. After the edits,
// the pause image must be the new one, and SetPause must have nothing left to do.
func TestLoadAndSetPause(t *testing.T) {
	const crio, main = "-- crio.conf --\n[crio.image]\n", "-- n/config.toml --\n"
	const wiped = main + "version = 2\nimports = ['/etc/containerd/conf.d/*.toml']\n" + v2 + "sandbox_image = 'a'\n-- n/conf.d/gpu.toml --\n" + v2
	for name, c := range map[string]struct{ release, files, want string }{
		"commented out": {"", crio + "# pause_image = 'a'", "default; edits crio.conf"},
		"lexical order": {"", crio + "-- crio.conf.d/100-x --\ncrio.image.pause_image = 'a'\n-- crio.conf.d/99/.y --\ncrio.image.pause_image = 'b'", "b crio.conf.d/99/.y:1; edits crio.conf.d/99/.y"},
		"backup": {"", "-- crio.conf.d/1.conf --\ncrio.image.pause_image = 'a'\n-- crio.conf.d/1.conf.77.2024-01-01@10:00:00~ --\ncrio.image.pause_image = 'b'",
			"b crio.conf.d/1.conf.77.2024-01-01@10:00:00~:1; backup; edits crio.conf.d/1.conf.77.2024-01-01@10:00:00~ crio.conf.d/1.conf"},
		"wrong table":     {"", "-- crio.conf --\n[crio.runtime]\npause_image = 'a'", "default; ignored; edits crio.conf"},
		"empty":           {"", crio + "pause_image = ''", " crio.conf:2; broken; edits crio.conf"},
		"before drop-ins": {"1.16", crio + "-- crio.conf.d/a --\ncrio.image.pause_image = 'a'", "default; ignored; edits crio.conf"},
		"stray file":      {"", crio + "-- crio.conf.d/README --\nread me", "crio.conf.d/README:1:"},

		"version 1":         {"", main + "[plugins.cri]\nsandbox_image = 'a'", "a n/config.toml:2; edits n/config.toml"},
		"version 4":         {"", main + "version = 4\n" + v3 + "sandbox = 'a'", "a n/config.toml:3; edits n/config.toml"},
		"version 5":         {"", main + "version = 5", "n/config.toml:1: the version is 5"},
		"no version line":   {"", main + v2 + "sandbox_image = 'a'", "default; ignored; edits n/config.toml"},
		"empty file":        {"", main, "default; edits n/config.toml"},
		"new key, old file": {"", main + "version = 2\n" + v3 + "sandbox = 'a'", "default; ignored; edits n/config.toml"},
		"old key, new file": {"", main + "version = 3\n" + v2 + "sandbox_image = 'a'", "default; ignored; edits n/config.toml"},
		"file too new":      {"1.7", main + "version = 3", "default; broken; edits n/config.toml"},
		"CRI disabled":      {"", main + "disabled_plugins = ['cri']", "default; broken; edits n/config.toml"},
		"import replaces":   {"1.7", wiped, "default; ignored; edits n/conf.d/gpu.toml"},
		"import merges":     {"2.0", wiped, "a n/config.toml:4; edits n/config.toml"},
		"import, either":    {"", wiped, "a n/config.toml:4 or default; ignored; edits n/config.toml n/conf.d/gpu.toml"},
		"import cycle":      {"", main + "version = 2\nimports = ['b.toml']\n-- n/b.toml --\nimports = ['./config.toml']\n" + v2 + "sandbox_image = 'b'", "b n/b.toml:3; edits n/b.toml"},
		"import not copied": {"", main + "version = 2\nimports = ['/etc/containerd/x.toml']", "default; unread; edits n/config.toml"},
		"import is newer":   {"", main + "version = 2\nimports = ['b.toml']\n-- n/b.toml --\nversion = 3\n" + v3 + "sandbox = 'b'", "b n/b.toml:3; broken; edits n/b.toml"},
		"mirrors and path":  {"", main + "version = 2\n" + v2 + "registry.config_path = '/c'\nregistry.mirrors.x.endpoint = []", "default; broken; edits n/config.toml"},
		"list of folders":   {"2.1", main + "version = 2\n" + v2 + "registry.config_path = '/a:/b'", "default; ignored; edits n/config.toml"},
	} {
		t.Run(name, func(t *testing.T) {
			files := archive{txtar.Parse([]byte(c.files))}
			load := func() (*Config, error) {
				if strings.HasPrefix(c.files, main) {
					return LoadContainerd(files, "n/config.toml", ContainerdOptions{Release: parseVersion(t, c.release)})
				}
				return LoadCRIO(files, "crio.conf", "crio.conf.d", parseVersion(t, c.release))
			}
			config, err := load()
			if err != nil {
				if !strings.HasPrefix(err.Error(), c.want) {
					t.Fatal(err)
				}
				return
			}
			got := "default"
			if p := config.Pause; p != nil {
				got = fmt.Sprintf("%s %s:%d", p.Value, p.File, p.Line)
			}
			if config.MaybeDefault {
				got += " or default"
			}
			for _, w := range config.Warnings {
				got += "; " + string(w.Kind)
			}
			got += "; edits" + setPause(t, config, files)
			if got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if config, err = load(); err != nil || config.Pause == nil || config.Pause.Value != "new" || config.MaybeDefault || setPause(t, config, files) != "" {
				t.Errorf("after the edits: %v\n%s", err, txtar.Format(files.Archive))
			}
		})
	}
}

func setPause(t *testing.T, config *Config, files archive) (edited string) {
	all, err := config.SetPause("new")
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range all {
		edited += " " + e.Path
		for i, file := range files.Files {
			if file.Name == e.Path {
				s, err := text.Apply(string(file.Data), e.Edits)
				if err != nil {
					t.Fatal(err)
				}
				files.Files[i].Data = []byte(s)
			}
		}
	}
	return edited
}

func TestImportsUnderRoot(t *testing.T) {
	files := archive{txtar.Parse([]byte("-- r/etc/containerd/config.toml --\nversion = 2\nimports = ['/opt/*/a.toml', '/none/*.toml']\n-- r/opt/x/a.toml --\nimports = ['/gone.toml']"))}
	_, err := LoadContainerd(files, "r/etc/containerd/config.toml", ContainerdOptions{Root: "r"})
	if err == nil || !strings.HasPrefix(err.Error(), "r/opt/x/a.toml:1: the import /gone.toml does not exist") {
		t.Errorf("got %v", err)
	}
}
