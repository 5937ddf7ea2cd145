// Package wanted takes the entries of other mirroring tools' lists: images, ranges of tags, charts and files.
// Such a list names sources, so a rewrite leaves it alone.
package wanted

import (
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// List is one tool's file.
type List struct {
	Tool string
	Env  *source.Env
	File *source.File
	Out  *source.Found
}

// At returns the place of an entry.
func (l List) At(entry *yamldoc.Node) record.Origin { return l.File.Origin(entry.Line(), l.Tool, "") }

// Image lists an image.
func (l List) Image(name string, entry *yamldoc.Node) {
	if image, isValid := l.parse(name, entry); isValid {
		l.Out.Add(&source.Finding{Ref: image, Spelling: name, Origin: l.At(entry)})
	}
}

// Unsupported reports an entry that airgap cannot follow.
func (l List) Unsupported(entry *yamldoc.Node, cause, fix string) {
	l.Out.Gapf(record.GapUnsupported, l.At(entry), "%s", cause).WithFix("%s, and accept this gap", fix)
}

func (l List) parse(name string, entry *yamldoc.Node) (ref.Ref, bool) {
	if l.IsPlaceholder(name, entry) {
		return ref.Ref{}, false
	}
	image, err := ref.Parse(name)
	if err != nil {
		l.Out.Errorf("%s: %w", l.At(entry), err).WithFix("correct the name")
	}
	return image, err == nil
}

// IsPlaceholder reports a gap, and true, for a value that a template or zarf is still to fill in.
func (l List) IsPlaceholder(value string, entry *yamldoc.Node) bool {
	if !strings.ContainsAny(value, "{<") && !strings.Contains(value, "###") {
		return false
	}
	l.Out.Gapf(record.GapPlaceholder, l.At(entry), "%q is a placeholder, so it is not listed", value).
		WithFix("scan the list with its values filled in")
	return true
}
