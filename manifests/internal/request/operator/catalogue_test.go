package operator_test

import (
	"cmp"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/operators"
	"github.com/airgap-tools/airgap/mirror/record"
)

// TestEveryEntry installs the newest release of each operator, with one resource of each kind, and rewrites that.
// The rewrite scans its own result, and fails unless every image is then found under its new name.
func TestEveryEntry(t *testing.T) {
	catalogue, err := operators.Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range catalogue {
		if len(entry.Images) == 0 {
			continue
		}
		t.Run(entry.Name, func(t *testing.T) {
			image := "acme.io/ops/" + entry.Runs[0] + ":" + cmp.Or(entry.Table().Newest(), "9.0.0")
			documents := []string{deployment(image, "command: ["+entry.Command+"]")}
			for _, kind := range entry.Kinds() {
				documents = append(documents, resource(entry.Groups[0]+"/v1", kind, "\n  paused: false"))
			}
			result := scan(t, manifests.Options{Optional: true}, documents...)
			if len(result.Needs()) == 1 && len(result.Gaps) == 0 {
				t.Error("the entry leads to no image and no gap")
			}
			for _, gap := range result.Gaps {
				if gap.Code != record.GapOperatorImages {
					t.Errorf("got the gap %s", gap)
				}
			}
			result.Rewrite()
		})
	}
}
