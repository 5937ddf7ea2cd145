package kustomize

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// overlayPlaces are where the overlays of a base usually lie, seen from the base.
var overlayPlaces = []string{"../*", "../*/*", "../*/*/*", "../../*/*"}

var globEscapes = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

// checkOverlays refuses to rename an image that a nearby overlay matches by name, since the overlay's
// tag would then silently stop applying.
func checkOverlays(folder source.Input, move *source.Move) error {
	base := source.Identity(folder.Path)
	for _, place := range overlayPlaces {
		paths, _ := filepath.Glob(filepath.Join(globEscapes.Replace(base), place, "kustomization.y*ml"))
		for _, path := range paths {
			if err := checkOverlay(path, folder, move); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkOverlay(path string, base source.Input, move *source.Move) error {
	content, _ := os.ReadFile(path) // one that cannot be read or parsed builds nothing
	roots, _ := yamldoc.Parse(string(content))
	if len(roots) == 0 || !usesBase(roots[0], filepath.Dir(path), source.Identity(base.Path)) {
		return nil
	}
	for _, entry := range roots[0].Get("images").Items() {
		name := entry.Text("name")
		if source.Repository(name) == source.Repository(move.Spelling) {
			return hint.Errorf("%s:%d matches %s by name, and would stop applying if its base %s were rewritten",
				path, entry.Line(), name, base.Path).
				WithFix("rewrite the overlays, and leave the base out")
		}
	}
	return nil
}

func usesBase(overlay *yamldoc.Node, folder, base string) bool {
	for _, resource := range slices.Concat(overlay.Get("resources").Items(), overlay.Get("bases").Items()) {
		if source.Identity(filepath.Join(folder, resource.Value)) == base {
			return true
		}
	}
	return false
}
