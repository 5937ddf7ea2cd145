package rewrite

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func TestPinnedPauseOfK3sHasNoTag(t *testing.T) {
	pinned := ref.Ref{Host: "reg.site", Path: "pause", Tag: "3.6", Digest: "sha256:" + strings.Repeat("1f", 32)}
	for runtime, wantTag := range map[string]string{runtimes.K3s: "", "kubelet": "3.6"} {
		finding := &manifests.Finding{Editable: true, Roles: []record.Role{{Kind: record.RolePause, Runtime: runtime}}}
		if got := findableName(finding, pinned); got.Tag != wantTag || got.Digest != pinned.Digest {
			t.Errorf("%s: got %s", runtime, got)
		}
	}
}
