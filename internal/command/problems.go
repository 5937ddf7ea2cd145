package command

import (
	"fmt"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/preflight"
)

const (
	// reportWidth fits a terminal of 80 columns.
	reportWidth = 79
	// maxOrigins keeps an image that a hundred files need from hiding the next problem. --json has them all.
	maxOrigins = 3
)

// printProblems shows the report of check or doctor, and returns errProblems if it has any.
func printProblems(t *terminal, report preflight.Report) error {
	for _, note := range report.Notes {
		t.notef("note: %s", note)
	}
	for _, p := range report.Problems {
		title := string(p.Code)
		if p.Image != (ref.Ref{}) {
			title += ": " + p.Image.String()
		}
		if p.Count > 1 {
			title += fmt.Sprintf(" (%d times)", p.Count)
		}
		t.printf("%s\n%s", title, wrap("  ", p.Message))
		for i, origin := range p.Origins {
			if i == maxOrigins {
				t.printf("  and %d more\n", len(p.Origins)-i)
				break
			}
			t.printf("  at %s\n", origin)
		}
		for _, e := range p.Evidence {
			t.printf("  at %s:%d\n%s", e.File, e.Line, wrap("  > ", e.Text))
		}
		t.printf("%s\n", wrap("  fix: ", p.Fix))
	}
	if len(report.Problems) > 0 {
		return errProblems
	}
	return nil
}

// wrap fills lines that start with label, or with as many spaces. A command in quotes stays on one line,
// so that it can be copied.
func wrap(label, text string) string {
	var words []string
	open := false
	for _, word := range strings.Fields(text) {
		if open {
			words[len(words)-1] += " " + word
		} else {
			words = append(words, word)
		}
		open = (open || word == "'airgap" || word == "('airgap" || word == "'journalctl") && !strings.HasSuffix(strings.TrimRight(word, ".,;:)"), "'")
	}
	var out strings.Builder
	line := label
	for i, word := range words {
		if i > 0 && len(line)+len(word) > reportWidth {
			out.WriteString(strings.TrimRight(line, " ") + "\n")
			line = strings.Repeat(" ", len(label))
		}
		line += word + " "
	}
	return out.String() + strings.TrimRight(line, " ") + "\n"
}
