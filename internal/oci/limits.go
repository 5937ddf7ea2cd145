package oci

import "fmt"

// Limits on what a registry or a bundle may describe.
const (
	// MaxManifest is the size that the distribution specification expects every registry to take.
	MaxManifest = 4 << 20
	// MaxConfig is far above the image configs in use, whose history takes some tens of kilobytes.
	MaxConfig = 16 << 20
	// MaxDepth is the nesting of indexes; images in use have one level, rarely two.
	MaxDepth = 8
	// MaxManifests bounds one image; the widest in use have a few dozen.
	MaxManifests = 2000
	// MaxBlob is far above the largest layers that registries take, and keeps sums of sizes from overflowing.
	MaxBlob = 1 << 40
)

// CheckShape refuses an image that has got past MaxDepth or MaxManifests.
func CheckShape(depth, manifests int) error {
	if depth > MaxDepth {
		return fmt.Errorf("its indexes are nested too deeply (the limit is %d)", MaxDepth)
	}
	if manifests > MaxManifests {
		return fmt.Errorf("it has too many manifests (the limit is %d)", MaxManifests)
	}
	return nil
}
