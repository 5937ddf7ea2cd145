//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestSignalEndsACommandThatWaitsOnAPipe(t *testing.T) {
	for _, command := range []string{"scan", "doctor"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			pipe := filepath.Join(t.TempDir(), "pipe")
			must(t, unix.Mkfifo(pipe, 0o600))
			var stdout strings.Builder
			cmd := exec.CommandContext(t.Context(), "airgap", command, pipe, "--json")
			cmd.Stdout = &stdout
			must(t, cmd.Start())

			// This returns once the command has opened the other end.
			writer, err := os.OpenFile(pipe, os.O_WRONLY, 0)
			must(t, err)
			defer writer.Close()
			must(t, cmd.Process.Signal(syscall.SIGTERM))

			_ = cmd.Wait()
			const want = "{\n  \"error\": \"interrupted\"\n}\n"
			if code := cmd.ProcessState.ExitCode(); code != 1 || stdout.String() != want {
				t.Errorf("got the exit code %d, and %s", code, &stdout)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
