package command

// This file ends a run soon after a signal, whatever the command is waiting for.

import (
	"context"
	"io"
	"time"
)

const (
	// patience is how long an interrupted command has to stop by itself. Opening or reading a named pipe, and
	// writing to one that is full, cannot be cancelled.
	patience = 1500 * time.Millisecond
	// servingPatience is above the time that a server gives the pulls in flight.
	servingPatience = 4 * time.Second
)

// await returns the result of work, or false if the run is interrupted and work does not end soon after.
func await[T any](ctx context.Context, t *terminal, work func() T) (result T, ended bool) {
	done := make(chan T, 1)
	go func() { done <- work() }()
	select {
	case result = <-done:
		return result, true
	case <-ctx.Done():
	}
	wait := patience
	if t.serving.Load() {
		wait = servingPatience
	}
	select {
	case result = <-done:
		return result, true
	case <-time.After(wait):
		return result, false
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
