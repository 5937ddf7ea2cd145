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

func (e usageError) Unwrap() error { return e.error }

// usagef returns a usage error. Unless it is given a fix, it points to the command's help.
func usagef(format string, args ...any) *hint.Error {
	return hint.Wrap(usageError{fmt.Errorf(format, args...)})
}

func isUsageError(err error) bool {
	return errors.As(err, new(usageError))
}

// withUsageFix points to the command's help, unless err has a fix of its own.
func withUsageFix(err error, cmd *cobra.Command) error {
	if hint.Fix(err) != "" {
		return err
	}
	// Cobra ends its suggestions with a line break.
	message := strings.TrimSpace(hint.Text(err))
	return hint.Wrap(errors.New(message)).WithFix("see '%s --help'", cmd.CommandPath())
}
