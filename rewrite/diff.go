package rewrite

import (
	"bytes"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/manifests"
)

// Diff returns the change to a rewritten file as a unified diff that shows no secret. Where one stands near a change,
// the diff has fewer lines of context, so that it still applies. If that is not enough, the secret is hidden.
func Diff(file manifests.File) string {
	plain := Change{Path: file.Path, Old: file.Old, New: file.New}
	if !plain.changesContent() {
		return ""
	}
	shown, ok := hideValues(plain)
	if !ok {
		plain.Secret = true
		return plain.Diff()
	}
	if file.Sensitive {
		return redact.Text(hideEveryKey(shown).Diff())
	}
	hidesValue := !bytes.Equal(shown.Old, plain.Old) || !bytes.Equal(shown.New, plain.New)
	// Text comes last, since the lines that it has to read are then few. A line of context may be all that names the
	// secret in the next, so it reads the widest diff, and a narrower one is made of that one's lines.
	widest := redact.Text(shown.Diff())
	for context := udiff.DefaultContextLines; context >= leastContext(plain); context-- {
		diff := plain.diffWithContext(context)
		hasNoValue := !hidesValue || diff == shown.diffWithContext(context)
		if hasNoValue && hasLinesOf(widest, diff) {
			return diff
		}
	}
	return widest
}

// leastContext keeps one line where the change adds some, since udiff misnumbers a hunk that has no old line.
func leastContext(c Change) int {
	if bytes.Count(c.Old, []byte("\n")) == bytes.Count(c.New, []byte("\n")) {
		return 0
	}
	return 1
}

// hasLinesOf reports whether a diff has every line of a narrower one, but for the headings of the hunks.
func hasLinesOf(wide, narrow string) bool {
	if wide == narrow {
		return true
	}
	lines := map[string]bool{}
	for line := range strings.Lines(wide) {
		lines[line] = true
	}
	for line := range strings.Lines(narrow) {
		if !lines[line] && !strings.HasPrefix(line, "@@") {
			return false
		}
	}
	return true
}
