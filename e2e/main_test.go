//go:build e2e

// Package e2e checks bin/airgap against independent programs. Every test runs in a network namespace that
// has only a loopback interface, since kubeadm, oc and the runtimes reach for the internet unasked.
//
// A test makes a workspace (workspace_test.go), starts the servers that it needs (registry_test.go,
// upstream_test.go), and runs programs there as an operator would.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// sealedVariable is set in the copy of the test program that runs inside the namespace. Its value is the
// user's real ID, since in a user namespace everyone is root.
const sealedVariable = "AIRGAP_E2E_SEALED"

func TestMain(m *testing.M) {
	if os.Getenv(sealedVariable) == "" {
		os.Exit(runSealed())
	}
	if out, err := exec.Command("ip", "link", "set", "lo", "up").CombinedOutput(); err != nil {
		fmt.Printf("cannot bring up the loopback interface: %v %s\n", err, out)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// runSealed runs the test program again in a new network namespace, and returns the exit code.
func runSealed() int {
	// The child's death signal is tied to the thread that started it.
	runtime.LockOSThread()

	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	cmd.Env = sealedEnvironment()
	cmd.SysProcAttr = sealedNamespaces()
	if err := cmd.Start(); err != nil {
		fmt.Printf("skipping every end-to-end test: cannot make a network namespace: %v\n", err)
		if inCI() {
			return 1
		}
		return 0
	}
	if err := cmd.Wait(); err != nil {
		return 1
	}
	return 0
}

// sealedEnvironment leaves out the user's proxies, which cannot be reached from the namespace.
func sealedEnvironment() []string {
	var env []string
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if !strings.HasSuffix(strings.ToLower(name), "_proxy") {
			env = append(env, variable)
		}
	}
	return append(env,
		fmt.Sprintf("%s=%d", sealedVariable, os.Getuid()),
		"PATH="+os.Getenv("PATH")+":/usr/sbin:/sbin",
	)
}

// sealedNamespaces asks for a network namespace. Anyone but root needs a user namespace to make one in.
func sealedNamespaces() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Getuid() != 0 {
		attributes.Cloneflags |= syscall.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	return attributes
}

func inCI() bool {
	return os.Getenv("CI") != ""
}

// unavailable skips a test that this machine cannot run. In CI it fails the test.
func unavailable(t *testing.T, format string, args ...any) {
	t.Helper()
	if inCI() {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// needRoot is for tests that mount file systems or start a runtime.
func needRoot(t *testing.T) {
	t.Helper()
	if os.Getenv(sealedVariable) != "0" {
		unavailable(t, "this test needs root")
	}
}

func TestHarnessIsSealed(t *testing.T) {
	w := newWorkspace(t)
	links := w.run("ip", "-brief", "link", "show", "up")
	if strings.Count(links, "\n") != 1 || !strings.HasPrefix(links, "lo ") {
		t.Errorf("the tests have more than a loopback interface:\n%s", links)
	}

	// A 404 shows that skopeo has got past TLS and the login.
	site := w.startRegistry(registryOptions{tls: true, login: true})
	list := w.try("skopeo", "list-tags", "docker://"+site.host+"/absent",
		"--cert-dir", w.trustFolder(site), "--authfile", site.authFile)
	wantContains(t, list.stderr, "404")
}
