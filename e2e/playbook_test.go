//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The folders that stand for the roots of the hosts "one" and "two". Their names would not survive a shell.
const (
	crioRoot       = "crio $(node)"
	containerdRoot = "containerd node"
)

// playInventory takes the two roots, and the path of Python.
const playInventory = `all:
  hosts:
    one: {airgap_root: %q}
    two: {airgap_root: %q}
  vars: {ansible_connection: local, ansible_python_interpreter: %q}
`

// fakeSystemctl takes the workspace's folder. It logs its arguments, or fails once if there is a file
// called "fail UNIT".
const fakeSystemctl = `#!/bin/sh
cd %q
if rm "fail $2" 2>/dev/null; then
  exit 1
fi
echo "$@" >>systemctl.log
`

// play is examples/ansible/preinstall.yml on two nodes, each of which is a folder of this machine.
type play struct {
	*workspace
	playbook  string
	variables map[string]any
}

func newPlay(t *testing.T, bundleFlags ...string) *play {
	w := newWorkspace(t)
	w.bundleSmallSiteWith(bundleFlags, "--runtime", "containerd@1.7")
	p := &play{
		workspace: w,
		playbook:  "preinstall.yml",
		variables: map[string]any{"airgap_binary": tool(t, "airgap"), "airgap_bundle": w.path("site.tar")},
	}

	p.installCRIO()
	w.write(containerdRoot+"/etc/containerd/config.toml", "version = 2\n")
	python := tool(t, "ansible/python3")
	w.write("inventory.yml", fmt.Sprintf(playInventory, w.path(crioRoot), w.path(containerdRoot), python))

	w.write("systemctl.log", "")
	systemctl := w.write("bin/systemctl", fmt.Sprintf(fakeSystemctl, w.dir))
	w.check(os.Chmod(systemctl, 0o755))

	w.searchFirst(w.path("bin"), folderOf(t, "ansible-playbook"))
	w.setenv("LC_ALL=C.UTF-8", "ANSIBLE_PIPELINING=true", "ANSIBLE_NOCOLOR=true", "ANSIBLE_REMOTE_TMP="+t.TempDir())
	return p
}

// installCRIO writes the file by which the role knows the first node's runtime.
func (p *play) installCRIO() {
	p.write(crioRoot+"/etc/crio/crio.conf", "[crio.image]\n")
}

// tryPlaybook runs the playbook, which may fail.
func (p *play) tryPlaybook(flags ...string) outcome {
	p.t.Helper()
	variables, err := json.Marshal(p.variables)
	p.check(err)
	args := []string{
		"-C", filepath.Join(checkout, "examples/ansible"),
		tool(p.t, "ansible-playbook"), "-i", p.path("inventory.yml"), "-e", string(variables), p.playbook,
	}
	return p.try("env", followedBy(args, flags...)...)
}

// runChanging runs the playbook, which must succeed and report a change on each node. It returns the output.
func (p *play) runChanging(flags ...string) string {
	p.t.Helper()
	result := p.tryPlaybook(flags...)
	if p.changedNodes(result) != playNodes {
		p.t.Fatalf("ansible-playbook %v: want a change on each node\n%s%s", flags, result.stdout, result.stderr)
	}
	return result.stdout
}

// runUnchanged runs the playbook, which must succeed and report no change.
func (p *play) runUnchanged() {
	p.t.Helper()
	result := p.tryPlaybook()
	if p.changedNodes(result) != 0 {
		p.t.Fatalf("ansible-playbook: want no change\n%s%s", result.stdout, result.stderr)
	}
}

const playNodes = 2

// changedCount matches a node's line in the recap of a play.
var changedCount = regexp.MustCompile(`(?m)^(?:one|two) +: ok=\d+ +changed=(\d+)`)

// changedNodes counts the nodes that a run has changed. It ends the test unless the run succeeded on both.
func (p *play) changedNodes(result outcome) int {
	p.t.Helper()
	counts := captures(changedCount, result.stdout)
	if result.code != 0 || len(counts) != playNodes {
		p.t.Fatalf("ansible-playbook: exit %d\n%s%s", result.code, result.stdout, result.stderr)
	}
	changed := 0
	for _, count := range counts {
		if count != "0" {
			changed++
		}
	}
	return changed
}

// restarts returns the arguments of each call of systemctl so far.
func (p *play) restarts() string {
	return p.read("systemctl.log")
}

// nodeFiles returns the names of the files on the nodes.
func (p *play) nodeFiles() []string {
	var names []string
	collect := func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if !entry.IsDir() {
			names = append(names, path)
		}
		return nil
	}
	p.check(fs.WalkDir(os.DirFS(p.dir), crioRoot, collect))
	p.check(fs.WalkDir(os.DirFS(p.dir), containerdRoot, collect))
	return names
}

// wantNoNodeFile complains of each file on the nodes whose name holds part.
func (p *play) wantNoNodeFile(part, complaint string) {
	p.t.Helper()
	for _, name := range p.nodeFiles() {
		if strings.Contains(name, part) {
			p.t.Errorf("%s: %s", complaint, name)
		}
	}
}
