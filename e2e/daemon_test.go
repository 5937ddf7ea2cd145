//go:build e2e

package e2e

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	// startupLimit is how long a server may take to listen, on a busy machine.
	startupLimit = 20 * time.Second
	// logLinesShown is how much of each daemon's output a failed test shows.
	logLinesShown = 10
)

// daemon is a program that runs until it is stopped or the test ends.
type daemon struct {
	log  string // the file that gets its output
	pid  int
	stop func()
}

// start runs a program in the background. If the test fails, the end of its output is shown.
func (w *workspace) start(program string, args ...string) *daemon {
	w.t.Helper()
	return w.startAs(program, program, args)
}

// startAs is start with a title for the output, for when the program is only a wrapper.
func (w *workspace) startAs(title, program string, args []string) *daemon {
	w.t.Helper()
	log, err := os.Create(filepath.Join(w.t.TempDir(), "log"))
	w.check(err)
	defer log.Close()

	ctx, cancel := context.WithCancel(context.Background())
	cmd := w.command(ctx, program, args...)
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	stop := func() {
		cancel()
		_ = cmd.Wait()
	}
	w.check(cmd.Start())

	w.t.Cleanup(func() {
		stop()
		if w.t.Failed() {
			w.t.Logf("%s:\n%s", title, lastLines(w.read(log.Name()), logLinesShown))
		}
	})
	return &daemon{log: log.Name(), pid: cmd.Process.Pid, stop: stop}
}

func lastLines(text string, count int) string {
	lines := strings.SplitAfter(text, "\n")
	first := max(0, len(lines)-count-1) // one more, for what follows the last newline
	return strings.Join(lines[first:], "")
}

// waitFor fails the test if done has not reported true within the limit.
func waitFor(t *testing.T, limit time.Duration, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(limit)
	interval := min(limit/100, 500*time.Millisecond)
	for !done() {
		if time.Now().After(deadline) {
			t.Fatalf("waited %s for %s", limit, what)
		}
		time.Sleep(interval)
	}
}

func waitForPort(t *testing.T, address string) {
	t.Helper()
	waitFor(t, startupLimit, "a server at "+address, func() bool {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return false
		}
		return conn.Close() == nil
	})
}

// freeAddress returns a loopback HOST:PORT on which nothing listens.
func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}
