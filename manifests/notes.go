package manifests

import (
	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Note is something to tell the user about the inputs.
type Note struct {
	Message string
	Fix     string // the next step, or ""
	// Warning marks a note that the user should act on; Detail, one that is only of interest on request.
	Warning, Detail bool
	// Untraced marks a warning that matters only to a caller who needs the images' sources.
	Untraced bool
	// Explanation marks a note on why an image is listed, which matters only to a caller who makes the list.
	Explanation bool
}

// String returns the message, with the fix on a line below it.
func (n Note) String() string { return hint.Format(n.Message, n.Fix) }

// scanNotes returns the notes that every command shows.
func scanNotes(found *source.Found) []Note {
	return notesWhere(found, func(level source.Level) bool { return level != source.Unmoved })
}

// rewriteNotes returns those that only a rewrite shows.
func rewriteNotes(found *source.Found) []Note {
	return notesWhere(found, func(level source.Level) bool { return level == source.Unmoved })
}

// notesWhere returns each note of the wanted levels once.
func notesWhere(found *source.Found, wanted func(source.Level) bool) []Note {
	var notes []Note
	seen := map[string]bool{}
	for _, inner := range found.Notes {
		note := Note{
			Message:     inner.Message,
			Fix:         inner.Fix,
			Warning:     inner.Level >= source.Warning,
			Detail:      inner.Level == source.Detail,
			Untraced:    inner.Level == source.Untraced,
			Explanation: inner.Level == source.Explanation,
		}
		if wanted(inner.Level) && !seen[note.String()] {
			seen[note.String()] = true
			notes = append(notes, note)
		}
	}
	return notes
}
