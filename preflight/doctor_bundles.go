package preflight

// This file says what the bundles make of a failed pull.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/preflight/internal/logs"
)

// bundledImages finds the image that a node has asked for among the bundles, under any registry and layout.
type bundledImages struct {
	bundles record.Set
	sources sourceIndex
}

func newBundledImages(bundles record.Set) bundledImages {
	return bundledImages{bundles, newSourceIndex(bundles, ref.LayoutHost, ref.LayoutPath, ref.LayoutFlat)}
}

// find returns a reading with no registry for a name that is the source's own.
func (b bundledImages) find(name ref.Ref) (siteName, bool) {
	for _, reading := range append([]siteName{{source: name}}, b.sources.readings(name)...) {
		if _, bundled := b.bundles.Find(reading.source); bundled && !reading.hidesOtherHost() {
			return reading, true
		}
	}
	return siteName{}, false
}

// hidesOtherHost reports whether the registry's prefix ends up holding a host, and the name lacks the source's.
// R/ghcr.io/acme/api is another image than quay.io/acme/api, whatever the layout.
func (n siteName) hidesOtherHost() bool {
	prefix := strings.Split(n.registry, "/")[1:]
	return !n.namesHost && slices.ContainsFunc(prefix, ref.IsHost)
}

// explain adds to the problem of a failed pull whether its image has crossed.
func (b bundledImages) explain(problem *Problem, cause logs.Cause) {
	// An image that lacks a platform has to be bundled again all the same.
	mayHaveCrossed := hasName(problem.Image) && problem.Code != PlatformMismatch
	if len(b.bundles) == 0 || !mayHaveCrossed {
		return
	}
	reading, bundled := b.find(problem.Image)
	problem.BundledAs = reading.source
	switch {
	case cause != logs.Missing && cause != logs.RefusedOrMissing:
	case !bundled:
		problem.Message += ". The bundle does not have it"
	case reading.registry == "":
		problem.Message += ". The bundle has it, so it was not loaded, or not where the node's mirror rule leads"
		problem.Fix = loadOrRepointFix("R", problem.Fix, cause)
	default:
		problem.Message += fmt.Sprintf(". The bundle has it as %s, so it was not loaded, or %s is the wrong prefix",
			reading.source, reading.registry)
		problem.Fix = loadOrRepointFix(reading.registry, problem.Fix, cause)
	}
}

func loadOrRepointFix(registry, usualFix string, cause logs.Cause) string {
	fix := fmt.Sprintf("'airgap check --bundle FILE --registry %s' tells whether it is there. Load it, "+
		"or give rewrite and config the same --registry, --layout and --map as load", registry)
	if cause == logs.RefusedOrMissing {
		return fix + "; otherwise " + usualFix
	}
	return fix
}
