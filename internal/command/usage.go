package command

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
)

// usageError marks an error as a wrong command line, which exits 2.
type usageError struct{ error }

// Unwrap has the form of errors.Join's, so that each of several joined errors still shows its own fix.
func (e usageError) Unwrap() []error { return []error{e.error} }

// usagef returns a usage error. Unless it is given a fix, it points to the command's help.
func usagef(format string, args ...any) *hint.Error {
	return hint.Wrap(usageError{fmt.Errorf(format, args...)})
}

func isUsageError(err error) bool {
	return errors.As(err, new(usageError))
}

// withUsageFix makes one message of all that is wrong with a command line. It points to the command's help,
// unless err has a fix of its own.
func withUsageFix(err error, cmd *cobra.Command) error {
	// Cobra ends its suggestions with a line break.
	message := errors.New(strings.TrimSpace(hint.Text(err)))
	if hint.Fix(err) != "" {
		return message
	}
	return hint.Wrap(message).WithFix("see '%s --help'", cmd.CommandPath())
}
