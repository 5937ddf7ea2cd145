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
	exitFailure = 1 // or a problem found
	exitUsage   = 2
)

// interruptible gives up on a read when the run is interrupted, since a pipe or a terminal may never answer.
type interruptible struct {
	ctx context.Context
	in  io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	type outcome struct {
		n   int
		err error
	}
	done := make(chan outcome, 1)
	go func() {
		n, err := r.in.Read(p)
		done <- outcome{n, err}
	}()
	select {
	case o := <-done:
		return o.n, o.err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}

// Run runs the command that args name, and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	t := &terminal{in: interruptible{ctx, stdin}, out: stdout, err: stderr}
	root := newRoot(t)
	root.SetArgs(args)
	started := false
	for _, verb := range root.Commands() {
		if work := verb.RunE; work != nil {
			verb.RunE = func(cmd *cobra.Command, args []string) error {
				started = true
				return work(cmd, args)
			}
		}
	}
	cmd, err := root.ExecuteContextC(ctx)
	code := 0
	switch {
	case err == nil:
	case !started || errors.As(err, new(usageError)):
		// Flags may not have been read as far as --json.
		t.json = t.json || slices.Contains(args, "--json")
		code, err = exitUsage, withUsageHint(err, cmd)
	default:
		code = exitFailure
	}
	if t.finish(err) != nil {
		code = max(code, exitFailure)
	}
	return code
}
