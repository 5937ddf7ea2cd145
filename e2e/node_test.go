//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// nodeNamespaces are the flags, for unshare and nsenter alike, of the namespaces that make a node.
var nodeNamespaces = []string{"--net", "--mount", "--pid", "--uts", "--ipc", "--cgroup"}

// node is a machine of its own for a runtime and a kubelet, made of namespaces. It shares the workspace's folder.
// Its run, try and start are the workspace's, but on the node.
type node struct {
	*workspace
	runtimeFolder string // holds its runtime's programs
	cgroups       []string
	pid           int // of its first process, or 0 once it has ended
}

func (w *workspace) startNode(runtime string) *node {
	w.t.Helper()
	needRoot(w.t)
	n := &node{workspace: w, runtimeFolder: folderOf(w.t, runtime), cgroups: w.makeCgroups()}

	state := w.t.TempDir()
	boot := slices.Concat(
		[]string{tool(w.t, "unshare"), "--fork", "--kill-child", "--mount-proc", "--propagation=private"},
		nodeNamespaces,
		[]string{filepath.Join(checkout, "e2e/testdata/node-init"), state},
		controllers,
	)
	unshare := w.startAs("the node", "sh", inCgroups(n.cgroups, boot))
	waitFor(w.t, startupLimit, "the node", func() bool {
		_, err := os.Stat(state + "/ready")
		return err == nil
	})

	pid, err := onlyChild(unshare.pid)
	w.check(err)
	n.pid = pid
	w.t.Cleanup(n.end)
	return n
}

// end kills the node's first process, and so all the others and every mount.
func (n *node) end() {
	if n.pid == 0 {
		return
	}
	_ = syscall.Kill(n.pid, syscall.SIGKILL)
	waitFor(n.t, time.Minute, "the node to end", func() bool { return hasEnded(n.pid) })
	n.pid = 0
}

func (n *node) run(program string, args ...string) string {
	n.t.Helper()
	result := n.try(program, args...)
	n.requireSuccess(result, program, args)
	return result.stdout
}

func (n *node) try(program string, args ...string) outcome {
	n.t.Helper()
	return n.workspace.try("sh", n.inside(program, args)...)
}

// start runs a daemon on the node. nsenter passes on no signal, so stopping it goes to nsenter's child.
func (n *node) start(program string, args ...string) *daemon {
	n.t.Helper()
	nsenter := n.startAs(program, "sh", n.inside(program, args))
	stop := func() {
		if pid, err := onlyChild(nsenter.pid); err == nil {
			_ = syscall.Kill(pid, syscall.SIGTERM)
			waitFor(n.t, 30*time.Second, program+" to stop", func() bool { return hasEnded(pid) })
		}
		nsenter.stop()
	}
	// The node ends before the daemons' own clean-up, which would otherwise orphan them.
	n.t.Cleanup(n.end)
	return &daemon{log: nsenter.log, pid: nsenter.pid, stop: stop}
}

// retry runs a program again and again until it succeeds, and returns its output.
func (n *node) retry(limit time.Duration, program string, args ...string) string {
	n.t.Helper()
	var last outcome
	// This is deferred because waitFor does not return when it gives up.
	defer func() {
		if last.code != 0 {
			state := n.try("kubectl", "get", "pods,events", "-A").stdout
			n.t.Log(last.stdout, last.stderr, state)
		}
	}()
	waitFor(n.t, limit, program+" "+strings.Join(args, " "), func() bool {
		last = n.try(program, args...)
		return last.code == 0
	})
	return last.stdout
}

// waitForPort waits until something listens on a port of the node's own loopback interface.
func (n *node) waitForPort(port string) {
	n.t.Helper()
	n.retry(startupLimit, "bash", "-c", "exec 3<>/dev/tcp/127.0.0.1/"+port)
}

// inside returns the arguments with which sh runs a program on the node, in a clean environment.
func (n *node) inside(program string, args []string) []string {
	environment := []string{
		"PATH=" + folderOf(n.t, "kubelet") + ":" + n.runtimeFolder + ":/usr/sbin:/usr/bin:/sbin:/bin",
		"HOME=" + n.dir,
		"KUBECONFIG=/etc/kubernetes/admin.conf",
	}
	command := slices.Concat(
		[]string{"nsenter", "--target", strconv.Itoa(n.pid)}, nodeNamespaces,
		[]string{"env", "-i", "-C", n.dir}, environment,
		[]string{tool(n.t, program)}, args,
	)
	return inCgroups(n.cgroups, command)
}

// onlyChild returns the ID of a process's one child.
func onlyChild(pid int) (int, error) {
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%d/children", pid, pid))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(children)))
}

// hasEnded sends signal 0, which only asks whether a process exists.
func hasEnded(pid int) bool {
	return syscall.Kill(pid, 0) != nil
}
