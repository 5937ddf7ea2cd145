//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	// commandTimeout ends a program that hangs while there is still time to report it.
	commandTimeout = 5 * time.Minute
	// exitGrace is how long a program may take to end once told to, and its children to close its output.
	exitGrace = 5 * time.Second
)

// workspace is a test's folder. Programs run in it, with a home of their own that holds no login.
type workspace struct {
	t   *testing.T
	dir string
	env []string // added to each program's environment
}

func newWorkspace(t *testing.T) *workspace {
	home := t.TempDir()
	return &workspace{
		t:   t,
		dir: t.TempDir(),
		env: []string{
			"HOME=" + home,
			"XDG_RUNTIME_DIR=" + home,
			"XDG_CONFIG_HOME=" + home + "/.config",
			"XDG_CACHE_HOME=" + home + "/.cache",
			"DOCKER_CONFIG=" + home + "/.docker",
			"KUBECONFIG=" + home + "/.kube/config",
		},
	}
}

// check ends the test on an error.
func (w *workspace) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// path returns the full path of a file in the workspace. An absolute name stays as it is.
func (w *workspace) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.dir, name)
}

// write makes a file, and its folders, and returns its full path.
func (w *workspace) write(name, content string) string {
	w.t.Helper()
	path := w.path(name)
	w.check(os.MkdirAll(filepath.Dir(path), 0o755))
	w.check(os.WriteFile(path, []byte(content), 0o644))
	return path
}

func (w *workspace) read(name string) string {
	w.t.Helper()
	data, err := os.ReadFile(w.path(name))
	w.check(err)
	return string(data)
}

// copyExample copies what a folder of examples/ holds into the workspace.
func (w *workspace) copyExample(name string) {
	w.t.Helper()
	example := os.DirFS(filepath.Join(checkout, "examples", name))
	w.check(os.CopyFS(w.dir, example))
}

// setenv gives NAME=VALUE pairs to the programs that run from here on.
func (w *workspace) setenv(variables ...string) {
	w.env = append(w.env, variables...)
}

// searchFirst sets the programs' PATH to the folders, followed by the test's own PATH.
func (w *workspace) searchFirst(folders ...string) {
	w.setenv("PATH=" + strings.Join(folders, ":") + ":" + os.Getenv("PATH"))
}

// outcome is how a program ended.
type outcome struct {
	stdout string
	stderr string
	code   int
}

// run runs a program that must succeed, and returns its standard output.
func (w *workspace) run(program string, args ...string) string {
	w.t.Helper()
	result := w.try(program, args...)
	w.requireSuccess(result, program, args)
	return result.stdout
}

// try runs a program that may fail.
func (w *workspace) try(program string, args ...string) outcome {
	w.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()

	var stdout, stderr bytes.Buffer
	cmd := w.command(ctx, program, args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	var exit *exec.ExitError
	if err != nil && !errors.As(err, &exit) {
		w.t.Fatalf("%s: %v", program, err)
	}
	return outcome{stdout: stdout.String(), stderr: stderr.String(), code: cmd.ProcessState.ExitCode()}
}

// requireSuccess ends the test if a program has failed, and shows all that it printed.
func (w *workspace) requireSuccess(result outcome, program string, args []string) {
	w.t.Helper()
	if result.code != 0 {
		w.t.Fatalf("%s %s: exit %d\n%s%s", program, strings.Join(args, " "), result.code, result.stdout, result.stderr)
	}
}

// command prepares a program to run in the workspace. It does not outlive the tests.
func (w *workspace) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	w.t.Helper()
	cmd := exec.CommandContext(ctx, tool(w.t, program), args...)
	cmd.Dir = w.dir
	cmd.Env = append(os.Environ(), w.env...)
	cmd.WaitDelay = exitGrace
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// followedBy returns a new list of arguments: args, and then more.
func followedBy(args []string, more ...string) []string {
	all := append([]string{}, args...)
	return append(all, more...)
}
