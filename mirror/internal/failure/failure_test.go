package failure_test

import (
	"context"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
)

func TestAboutTellsAMissingImageFromAMissingPart(t *testing.T) {
	for want, cause := range map[string]error{
		"app not found": oci.ErrNotFound,
		"app: cannot fetch its blob sha256:12: not found": failure.Fetching("blob", "sha256:12", oci.ErrNotFound),
		"context canceled": context.Canceled,
	} {
		if got := failure.About("app", cause).Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFirstFew(t *testing.T) {
	for lines, want := range map[string]string{"a b c d e f": "a b c d e f", "a b c d e f g": "a b c d e and 2 more"} {
		if got := strings.Join(failure.FirstFew(strings.Fields(lines)), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
