package command

import (
	"errors"
	"testing"

	"github.com/spf13/cobra"

	"github.com/airgap-tools/airgap/internal/hint"
)

func TestUsageErrorsEndInAFix(t *testing.T) {
	joined := errors.Join(hint.Errorf("one").WithFix("mend one"), hint.Errorf("two").WithFix("mend two"))
	for want, err := range map[string]error{
		"wrong\n  hint: see 'airgap --help'":           usagef("wrong"),
		"wrong\n  hint: mend it":                       usagef("wrong").WithFix("mend it"),
		"no \"hint: x\"\n  hint: see 'airgap --help'":  usagef("no %q", "hint: x"),
		"one\n  hint: mend one\ntwo\n  hint: mend two": usageError{joined},
	} {
		if !isUsageError(err) {
			t.Errorf("%q is not a usage error", err)
		}
		if got := hint.Text(withUsageFix(err, &cobra.Command{Use: "airgap"})); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
