package ansible

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

func TestExpandHosts(t *testing.T) {
	for pattern, want := range map[string]string{
		"n[08:10].site:2222": "n08.site n09.site n10.site",
		"[a:b][:4:2]":        "a0 a2 a4 b0 b2 b4",
		"fd00::12":           "fd00::12",
		"n[3:1]":             "",
		"n[0:999][0:999]":    "",
	} {
		names, err := expandHosts(pattern)
		got := strings.Join(names, " ")
		if wantsError := want == ""; got != want || (err != nil) != wantsError {
			t.Errorf("%s gives %.60q, %v; want %s", pattern, got, err, want)
		}
	}
}

// FuzzReadINI checks that reading fails only with an error, and that each value lies within the file.
func FuzzReadINI(f *testing.F) {
	f.Add("[a:children]\nb\n[b:children]\na\n[a]\nh[1:2] x='{{ y }}' y=\\\" # z\n" +
		"[a:vars]\nl=[{'images': 'i'}]\nq = \"1\" # c")
	f.Fuzz(func(t *testing.T, content string) {
		inventory := New()
		if inventory.ReadINI(&source.File{Text: content}) != nil {
			return
		}
		h := inventory.Resolve("a")[0]
		for _, name := range h.Names() {
			v := h.Variable(name)
			if v.ini.start > v.ini.end || v.ini.end > len(content) {
				t.Fatalf("%s lies at %v", name, v.ini)
			}
			v.Fields("images")
			_, _ = Render(v.Value, func(string) *yamldoc.Node { return v.Value })
		}
	})
}

func TestReadINILineEnds(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		inventory := New()
		content := strings.Join([]string{"[all:vars]", "", "a=1", "b=two", ""}, end)
		if err := inventory.ReadINI(&source.File{Text: content}); err != nil {
			t.Fatal(err)
		}
		b := inventory.Resolve(All)[0].Variable("b")
		if b == nil || b.Line != 4 || content[b.ini.start:b.ini.end] != "two" {
			t.Errorf("with %q, b is %+v", end, b)
		}
	}
}

// read reads an inventory as YAML if it starts with a document marker, and else as INI.
func read(t *testing.T, content string) *Inventory {
	t.Helper()
	inventory := New()
	file := &source.File{Text: content}
	if !strings.HasPrefix(content, "---") {
		if err := inventory.ReadINI(file); err != nil {
			t.Fatal(err)
		}
		return inventory
	}
	root, err := Parser{}.Parse(file)
	if err != nil {
		t.Fatal(err)
	}
	if err := inventory.ReadYAML(file, root); err != nil {
		t.Fatal(err)
	}
	return inventory
}

func TestPrecedence(t *testing.T) {
	// In each inventory, the definition that must count has the value "wins".
	for name, content := range map[string]string{
		"child over parent": "[a]\nh\n[z:children]\na\n[a:vars]\nv=wins\n[z:vars]\nv=1",
		"later name":        "[a]\nh\n[b]\nh\n[b:vars]\nv=wins\n[a:vars]\nv=1",
		"priority":          "[a]\nh\n[b]\nh\n[b:vars]\nv=1\n[a:vars]\nv=wins\nansible_group_priority=2",
		"host over group":   "[a]\nh v=wins\n[a:vars]\nv=1",
		"common over all":   "h\n[common:vars]\nv='wins' # c\n[all:vars]\nv=1",
		"YAML":              "---\nall: {vars: {v: 1}, children: {a: {hosts: h, vars: {v: wins}}}}",
	} {
		host := read(t, content).Resolve("common")[0]
		if got := host.Variable("v").Value.Value; got != "wins" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestReadFolders(t *testing.T) {
	base := t.TempDir()
	for name, content := range map[string]string{
		"group_vars/all.yml":     "a: all's file\nb: all's file",
		"group_vars/g/vault":     "$ANSIBLE_VAULT;1.1;AES256",
		"group_vars/g/main.yml~": "a: backup",
		"host_vars/h.json":       `{"b": "host's file"}`,
	} {
		path := filepath.Join(base, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	inventory := read(t, "[g]\nh b=inline\n[g:vars]\na=inline")
	var out source.Found
	folders := Folders{Base: base, Near: source.Input{Path: base}, Files: source.NewFiles(nil), Parser: Parser{}}
	inventory.ReadFolders(folders, &out)

	host := inventory.Resolve(All)[0]
	for name, want := range map[string]string{"a": "all's file", "b": "host's file"} {
		if got := host.Variable(name).Value.Value; got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if len(out.Errors) > 0 {
		t.Errorf("got the errors %v", out.Errors)
	}
	if len(out.Gaps) != 1 || !strings.Contains(out.Gaps[0].Message, "is encrypted") {
		t.Errorf("got the gaps %v", out.Gaps)
	}
}

// TestEdits sets v and adds n.
func TestEdits(t *testing.T) {
	for content, want := range map[string]string{
		"[g:vars]\nv='old' # c\n\n[g]\nh\n": "[g:vars]\nv='a b' # c\nn=1\n\n[g]\nh\n",
		"[g]\nh v=old w=1":                  "[g]\nh v=\"a b\" w=1\n\n[g:vars]\nn=1\n",
		"---\ng:\n  vars:\n    v: old\n":    "---\ng:\n  vars:\n    v: a b\n    \"n\": \"1\"\n",
	} {
		inventory := read(t, content)
		var edits source.Edits
		inventory.Resolve("g")[0].Variable("v").Set(&edits, "a b")
		inventory.Home("g", "v").Add(&edits, "n", "1")
		texts, err := edits.Texts()
		if got := texts[inventory.Files[0]]; err != nil || got != want {
			t.Errorf("%q:\n got %q, %v\nwant %q", content, got, err, want)
		}
	}
}
