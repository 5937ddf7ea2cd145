//go:build e2e

package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// controllers are the cgroup v1 hierarchies that a kubelet needs.
var controllers = []string{"cpu", "cpuacct", "cpuset", "memory", "devices", "freezer", "blkio", "pids", "systemd"}

// makeCgroups makes children of the test's own cgroups, so that its limits hold for every pod.
// It returns their folders.
func (w *workspace) makeCgroups() []string {
	own := w.ownCgroups()
	var groups []string
	for _, controller := range controllers {
		if own[controller] == "" {
			unavailable(w.t, "the sealed node needs cgroup v1 with a separate %s hierarchy", controller)
		}
		parent := filepath.Join("/sys/fs/cgroup", controller, own[controller])
		group, err := makeCgroup(parent)
		if err != nil {
			unavailable(w.t, "the sealed node needs cgroups of its own: %v", err)
		}
		w.t.Cleanup(func() {
			waitFor(w.t, 30*time.Second, group+" to empty", func() bool { return removeCgroup(group) })
		})
		// A new cpuset has no processors or memory, and takes no process until it has.
		if controller == "cpuset" {
			w.write(group+"/cpuset.cpus", w.read(parent+"/cpuset.cpus"))
			w.write(group+"/cpuset.mems", w.read(parent+"/cpuset.mems"))
		}
		groups = append(groups, group)
	}
	return groups
}

// ownCgroups returns the path of the test's cgroup in each hierarchy.
func (w *workspace) ownCgroups() map[string]string {
	paths := map[string]string{}
	for line := range strings.Lines(w.read("/proc/self/cgroup")) {
		// A line is ID:CONTROLLER:PATH, and systemd's controller is written name=systemd.
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		controller := strings.TrimPrefix(fields[1], "name=")
		paths[controller] = fields[2]
	}
	return paths
}

func makeCgroup(parent string) (string, error) {
	group, err := os.MkdirTemp(parent, "airgap-e2e-")
	if err != nil {
		return "", err
	}
	return group, os.Chmod(group, 0o755)
}

// removeCgroup removes a cgroup after its descendants. It reports false while any of them holds a process.
func removeCgroup(group string) bool {
	var folders []string
	_ = filepath.WalkDir(group, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders = append(folders, path)
		}
		return nil
	})
	for _, folder := range slices.Backward(folders) {
		if err := os.Remove(folder); err != nil {
			return false
		}
	}
	return true
}

// inCgroups returns the arguments with which sh joins the cgroups and then runs a command.
func inCgroups(groups, command []string) []string {
	const script = `
		while [ "$1" != -- ]; do
			echo $$ >"$1/cgroup.procs"
			shift
		done
		shift
		exec "$@"`
	return slices.Concat([]string{"-ec", script, "sh"}, groups, []string{"--"}, command)
}
