// Package failure words the errors about images and files, in the same way for every verb.
package failure

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/record"
)

// maxListed keeps an error about hundreds of images or places to a screen.
const maxListed = 5

// described is an error whose message says what it is that has failed.
type described struct {
	message string
	cause   error
}

func (e *described) Error() string { return e.message }

func (e *described) Unwrap() error { return e.cause }

// About puts the name of an image or a file before an error. It returns nil and a cancellation as they are.
func About(name string, err error) error {
	if IsMissing(err) {
		return &described{message: name + " not found", cause: err}
	}
	return During(name, err)
}

// During says in which step an error came. It returns nil and a cancellation as they are.
func During(step string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return &described{message: step + ": " + err.Error(), cause: err}
}

// Fetching says which part of an image could not be fetched, such as its "config".
func Fetching(part string, partDigest digest.Digest, err error) error {
	return During(fmt.Sprintf("cannot fetch its %s %s", part, oci.Short(partDigest)), err)
}

// IsDirect reports whether an error is about the very thing that was asked for, and not a part of it or a later step.
func IsDirect(err error) bool {
	_, isDescribed := errors.AsType[*described](err)
	return !isDescribed
}

// IsMissing tells an image that does not exist from one that lacks a layer.
func IsMissing(err error) bool {
	return errors.Is(err, oci.ErrNotFound) && IsDirect(err)
}

// Interrupted is the error for work that ctx has ended, and that the next run can finish.
func Interrupted(ctx context.Context) error {
	return hint.Wrap(&described{message: "interrupted", cause: ctx.Err()}).
		WithFix("run the same command again; it goes on where it stopped")
}

// FirstFew returns the start of a long list, and a line that says how many more there are.
func FirstFew(lines []string) []string {
	// "and 1 more" would save no line.
	if len(lines) <= maxListed+1 {
		return lines
	}
	rest := fmt.Sprintf("and %d more", len(lines)-maxListed)
	return append(slices.Clone(lines[:maxListed]), rest)
}

// NeededBy returns the places that call for an image, as the details of an error.
func NeededBy(need record.Need) []string {
	var lines []string
	for _, origin := range need.Origins {
		lines = append(lines, "needed by "+origin.String())
	}
	return FirstFew(lines)
}
