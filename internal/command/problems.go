package command

import (
	"fmt"
	"slices"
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

// commandOpeners are the words that start a quoted command in a fix.
var commandOpeners = []string{"'airgap", "('airgap", "'journalctl"}

// emptyReport is what --json prints beside an error, so that scripts always find a list of problems.
func emptyReport() preflight.Report {
	return preflight.Report{Problems: []preflight.Problem{}}
}

// printReport shows the notes and problems of check or doctor, but for the gaps.
func printReport(t *terminal, report preflight.Report) {
	for _, note := range report.Notes {
		t.notef("note: %s", note)
	}
	for _, problem := range report.Problems {
		if problem.Code != preflight.Gap {
			printProblem(t, problem)
		}
	}
}

func printProblem(t *terminal, problem preflight.Problem) {
	t.printf("%s\n", problemTitle(problem))
	t.printf("%s", fillLines("  ", problem.Message))
	shown := min(len(problem.Origins), maxOrigins)
	for _, origin := range problem.Origins[:shown] {
		t.printf("  at %s\n", origin)
	}
	if more := len(problem.Origins) - shown; more > 0 {
		t.printf("  and %d more\n", more)
	}
	for _, evidence := range problem.Evidence {
		t.printf("  at %s:%d\n", evidence.File, evidence.Line)
		t.printf("%s", fillLines("  > ", evidence.Text))
	}
	t.printf("%s\n", fillLines("  fix: ", problem.Fix))
}

func problemTitle(problem preflight.Problem) string {
	title := string(problem.Code)
	if problem.Image != (ref.Ref{}) {
		title += ": " + problem.Image.String()
	}
	if problem.Count > 1 {
		title += fmt.Sprintf(" (%d times)", problem.Count)
	}
	return title
}

// fillLines breaks text into lines that start with label, or with as many spaces.
func fillLines(label, text string) string {
	var filled strings.Builder
	line := label
	for i, word := range unbreakableWords(text) {
		if i > 0 && len(line)+len(word) > reportWidth {
			filled.WriteString(strings.TrimRight(line, " ") + "\n")
			line = strings.Repeat(" ", len(label))
		}
		line += word + " "
	}
	filled.WriteString(strings.TrimRight(line, " ") + "\n")
	return filled.String()
}

// unbreakableWords splits text at white space. A command in quotes counts as one word, so that it stays on
// one line and can be copied.
func unbreakableWords(text string) []string {
	var words []string
	inCommand := false
	for word := range strings.FieldsSeq(text) {
		if inCommand {
			words[len(words)-1] += " " + word
		} else {
			words = append(words, word)
		}
		if slices.Contains(commandOpeners, word) {
			inCommand = true
		}
		if closesQuote(word) {
			inCommand = false
		}
	}
	return words
}

func closesQuote(word string) bool {
	return strings.HasSuffix(strings.TrimRight(word, ".,;:)"), "'")
}
