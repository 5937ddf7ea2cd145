package source

import (
	"fmt"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Gap is a gap that a format is reporting.
type Gap struct {
	record.Gap
	// Node is the value that the gap is about, where there is one.
	Node *yamldoc.Node
}

// Gapf records a gap, which it returns so that it can be given its fix. The message does not repeat the place.
// Only a rewrite shows a gap with the code record.GapNotRepointed.
func (f *Found) Gapf(code record.GapCode, at record.Origin, format string, args ...any) *Gap {
	gap := &Gap{Gap: record.NewGap(code, at, fmt.Sprintf(format, args...), "")}
	f.Gaps = append(f.Gaps, gap)
	return gap
}

// WithFix sets what the user can do to close the gap. It returns g.
func (g *Gap) WithFix(format string, args ...any) *Gap {
	g.Fix = redact.Message(fmt.Sprintf(format, args...))
	return g
}

// Unless names the images, as globs, that close the gap if the inputs or the bundles have them all.
func (g *Gap) Unless(images ...string) { g.ClosedBy = images }
