//go:build e2e

package e2e

import "testing"

// TestKustomizeAgrees compares scan with 'kustomize build', before and after a rewrite.
func TestKustomizeAgrees(t *testing.T) {
	// With the overlay alone, the base is patched; with the whole tree, it is edited.
	for _, input := range []string{"prod", "."} {
		w := newWorkspace(t)
		w.copyExample("kustomize")
		want := imageList(imagesIn(w.run("kustomize", "build", "prod")))
		wantImages(t, "scan "+input, want, w.run("airgap", "scan", input))

		w.run("airgap", "rewrite", input, "--registry", mirrorName, "--in-place")
		rebuilt := imagesIn(w.run("kustomize", "build", "prod"))
		wantImages(t, "build after rewrite "+input, underMirror(want), rebuilt)
	}
}
