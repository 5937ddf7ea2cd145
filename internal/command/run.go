// Package command is airgap's command line: flags in, one library call, and the result on the terminal.
package command

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"
)

// Exit codes.
const (
	exitSuccess = 0
	exitFailure = 1 // or a problem found
	exitUsage   = 2
	exitGaps    = 3 // the work is done, and a gap is open
)

// Run runs the command that args name, and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	t := &terminal{
		in:  interruptibleReader{ctx: ctx, reader: stdin},
		out: stdout,
		err: stderr,
	}
	code, err := execute(ctx, t, args)
	if writeErr := t.finish(err); writeErr != nil {
		return max(code, exitFailure)
	}
	return code
}

// execute runs the command, and returns its exit code with the error to print.
func execute(ctx context.Context, t *terminal, args []string) (int, error) {
	root := newRoot(t)
	root.SetArgs(args)
	// Cobra's own errors have no type. They are told by coming before any command has started.
	started := false
	onStart(root, func() { started = true })

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitSuccess, nil
	}
	if errors.Is(err, errGaps) {
		return exitGaps, err
	}
	if started && !isUsageError(err) {
		return exitFailure, err
	}
	// Flags may not have been read as far as --json.
	if slices.Contains(args, "--json") {
		t.json = true
	}
	return exitUsage, withUsageFix(err, cmd)
}

// onStart has each command call notify before it does its work.
func onStart(root *cobra.Command, notify func()) {
	for _, verb := range root.Commands() {
		work := verb.RunE
		if work == nil {
			continue
		}
		verb.RunE = func(cmd *cobra.Command, args []string) error {
			notify()
			return work(cmd, args)
		}
	}
}

// interruptibleReader gives up on a read when the run is interrupted, since a pipe or a terminal may never answer.
type interruptibleReader struct {
	ctx    context.Context
	reader io.Reader
}

func (r interruptibleReader) Read(p []byte) (int, error) {
	type outcome struct {
		n   int
		err error
	}
	done := make(chan outcome, 1)
	go func() {
		n, err := r.reader.Read(p)
		done <- outcome{n: n, err: err}
	}()
	select {
	case read := <-done:
		return read.n, read.err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
