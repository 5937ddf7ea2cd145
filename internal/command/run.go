// Package command is airgap's command line: flags in, one library call, and the result on the terminal.
package command

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/safefile"
)

// Exit codes.
const (
	exitSuccess = 0
	exitFailure = 1 // or a problem found
	exitUsage   = 2
	exitGaps    = 3 // the work is done, and a gap is open
)

// Run runs the command that args name, and returns its exit code. The program must then exit, since a command
// that was interrupted may still be running.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	t := &terminal{
		in:  interruptibleReader{ctx: ctx, reader: stdin},
		out: stdout,
		err: stderr,
	}
	result, ended := await(ctx, t, func() outcome { return execute(ctx, t, args) })
	if !ended {
		safefile.Stop()
		// The command still uses its terminal.
		t = &terminal{out: stdout, err: stderr, json: asksForJSON(args)}
		result = outcome{exitFailure, context.Canceled}
	}
	writeErr, ended := await(ctx, t, func() error { return t.finish(result.err) })
	if writeErr != nil || !ended {
		return max(result.code, exitFailure)
	}
	return result.code
}

// outcome is an exit code, with the error to print.
type outcome struct {
	code int
	err  error
}

func asksForJSON(args []string) bool { return slices.Contains(args, "--json") }

func execute(ctx context.Context, t *terminal, args []string) outcome {
	root := newRoot(t)
	root.SetArgs(args)
	// Cobra's own errors have no type. They are told by coming before any command has started.
	started := false
	onStart(root, func() { started = true })

	cmd, err := root.ExecuteContextC(ctx)
	for _, opened := range slices.Backward(t.opened) {
		_ = opened.Close() // a later run removes what is left
	}
	didItsWork := err == nil || errors.Is(err, errGaps)
	if didItsWork && ctx.Err() != nil && !t.serving.Load() {
		// The signal may also have ended what wrote the input, which then only seemed complete.
		return outcome{exitFailure, context.Canceled}
	}
	if err == nil {
		return outcome{exitSuccess, nil}
	}
	if errors.Is(err, errGaps) {
		return outcome{exitGaps, err}
	}
	if started && !isUsageError(err) {
		return outcome{exitFailure, err}
	}
	// Flags may not have been read as far as --json.
	if asksForJSON(args) {
		t.json = true
	}
	return outcome{exitUsage, withUsageFix(err, cmd)}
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
