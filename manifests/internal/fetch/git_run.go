package fetch

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
)

// gitSettings keep git from running anything but the user's own login helpers, and from waiting for ever.
var gitSettings = []string{
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "core.fsmonitor=false",
	"-c", "protocol.ext.allow=never",
	"-c", "fetch.recurseSubmodules=no",
	"-c", "gc.auto=0",
	"-c", "maintenance.auto=false",
	"-c", "http.lowSpeedLimit=1",
	"-c", "http.lowSpeedTime=60",
}

// noPrompts make a question fail at once. Told so, ssh puts each of its questions to the program "false".
var noPrompts = []string{
	"GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force",
}

// ofAnotherRepository are the variables that git sets for a hook, from which airgap may be run.
var ofAnotherRepository = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE",
}

// asCommitted are the attributes that make 'git archive' give every file, unchanged.
const asCommitted = "* -export-ignore -export-subst -filter -text -ident -working-tree-encoding\n"

// gitDir is a repository on this machine: a bare one, or a checkout's .git.
type gitDir string

// newGitDir returns an empty repository that lasts for the run.
func (c *cache) newGitDir(ctx context.Context) (gitDir, error) {
	folder, err := c.newFolder()
	if err != nil {
		return "", err
	}
	dir := gitDir(folder)
	if _, err := dir.run(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Join(folder, "info"), 0o700); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(folder, "info", "attributes"), []byte(asCommitted), 0o600)
}

// run returns what a command prints.
func (d gitDir) run(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := d.pipe(ctx, nil, &out, args...)
	return strings.TrimSpace(out.String()), err
}

func (d gitDir) pipe(ctx context.Context, in io.Reader, out io.Writer, args ...string) error {
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, "git", slices.Concat([]string{"--git-dir=" + string(d)}, gitSettings, args)...)
	command.Env = append(slices.DeleteFunc(os.Environ(), isOfAnotherRepository), noPrompts...)
	command.Stdin = in
	command.Stdout = out
	command.Stderr = &complaint
	command.WaitDelay = time.Second // ssh may outlive git, and hold its pipes
	err := command.Run()
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return hint.Errorf("git is not installed").WithFix("install git, and put it on the PATH")
	}
	return hint.Errorf("git: %s", redact.Message(reasonIn(complaint.String(), err))).
		WithFix("see that 'git ls-remote' reads the address with no prompt")
}

func isOfAnotherRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains(ofAnotherRepository, name)
}

// reasonIn returns the first line of git's complaint that gives a cause.
func reasonIn(complaint string, otherwise error) string {
	for line := range strings.Lines(complaint) {
		line = strings.TrimSpace(line)
		isAside := strings.HasPrefix(strings.ToLower(line), "warning:") || strings.Contains(line, "askpass")
		if line != "" && !isAside {
			return strings.TrimPrefix(line, "fatal: ")
		}
	}
	return otherwise.Error()
}

// commitOf returns the commit that a ref or a hash leads to.
func (d gitDir) commitOf(ctx context.Context, name string) (string, error) {
	return d.run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
}
