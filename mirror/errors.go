package mirror

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/record"
)

const hintMark = "\n  hint: "

// reworded is an error with other words and the same causes.
type reworded struct {
	message string
	cause   error
}

func (e *reworded) Error() string { return e.message }
func (e *reworded) Unwrap() error { return e.cause }

// about puts the name of an image or a file before an error.
func about(name any, err error) error {
	switch {
	case err == nil, errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, ErrNotFound) && !errors.As(err, new(*reworded)):
		return &reworded{fmt.Sprintf("%s not found", name), err}
	}
	return &reworded{fmt.Sprintf("%s: %s", name, err), err}
}

// lacking says which part of an image could not be fetched.
func lacking(part string, d digest.Digest, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return &reworded{fmt.Sprintf("cannot fetch its %s %s: %s", part, oci.Short(d), err), err}
}

// explain puts lines between an error and its hint, and gives it a hint if it has none.
func explain(err error, fix string, lines ...string) error {
	message, own, hasHint := strings.Cut(hint.Text(err), hintMark)
	if hasHint {
		fix = own
	}
	message = strings.Join(append([]string{message}, lines...), "\n  ")
	if fix != "" {
		message += hintMark + fix
	}
	return &reworded{message, err}
}

// firstLine returns an error without its places and its hint.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// maxListed keeps an error about hundreds of images or places to a screen.
const maxListed = 5

// some returns the first few of a list, and how many more there are.
func some(items []string) []string {
	if len(items) <= maxListed+1 {
		return items
	}
	return append(items[:maxListed:maxListed], fmt.Sprintf("and %d more", len(items)-maxListed))
}

func neededBy(need record.Need) (lines []string) {
	for _, origin := range need.Origins {
		lines = append(lines, "needed by "+origin.String())
	}
	return some(lines)
}
