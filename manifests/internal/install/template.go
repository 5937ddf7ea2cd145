package install

// This file is for texts with variables or actions, which an installer fills in.

import (
	"fmt"
	"regexp"
	"strings"
)

// Unknown stands for the part of a value that no file decides. An image that has it in its name is a gap, and so is
// a chart's value that may be a switch.
const Unknown = "unknown-to-airgap"

// Action matches one of Go's templates, and an expression or a statement of Jinja.
var Action = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)

var (
	printsNothing = regexp.MustCompile(`^\W*(?:(?:range|with|end|for|endfor|endif|set)\b|\$\w+ *:?=|/\*)`)
	isCondition   = regexp.MustCompile(`^\W*(?:if|else|elif)\b`)
)

// WithUnknowns returns a template with Unknown for each action that prints, and the body of each loop once.
// It reports false if the template has a condition, since its text then says little.
func WithUnknowns(template string, action *regexp.Regexp) (string, bool) {
	isPlain := true
	text := action.ReplaceAllStringFunc(template, func(found string) string {
		isPlain = isPlain && !isCondition.MatchString(found)
		if printsNothing.MatchString(found) || isCondition.MatchString(found) {
			return ""
		}
		return Unknown
	})
	return text, isPlain
}

// FillIn returns a copy of decoded YAML, in which fill has replaced each key and string.
func FillIn(value any, fill func(text string) (any, error)) (any, error) {
	switch value := value.(type) {
	case string:
		return fill(value)
	case []any:
		filled := make([]any, len(value))
		for i, item := range value {
			var err error
			if filled[i], err = FillIn(item, fill); err != nil {
				return nil, err
			}
		}
		return filled, nil
	case map[string]any:
		return fillInMap(value, fill)
	default:
		return value, nil
	}
}

func fillInMap(fields map[string]any, fill func(text string) (any, error)) (any, error) {
	filled := map[string]any{}
	for key, value := range fields {
		name, err := fill(key)
		if err == nil {
			filled[fmt.Sprint(name)], err = FillIn(value, fill)
		}
		if err != nil {
			return nil, err
		}
	}
	return filled, nil
}

// WithVariables makes the change from before to after in the text that gave before, and keeps its variables if it can.
func WithVariables(written, before, after string) string {
	if written == before {
		return after
	}
	if strings.Contains(written, "\n") {
		return linesWithVariables(written, before, after)
	}
	if start, end, holdsIt := strings.Cut(after, before); holdsIt && before != "" {
		return start + written + end
	}
	// An image's name changes at its start.
	kept := 0
	for kept < min(len(before), len(after)) && before[len(before)-1-kept] == after[len(after)-1-kept] {
		kept++
	}
	if rest, startsAlike := strings.CutPrefix(written, before[:len(before)-kept]); startsAlike {
		return after[:len(after)-kept] + rest
	}
	return after
}

// linesWithVariables is for YAML, in which values have changed and keys may have been added.
func linesWithVariables(written, before, after string) string {
	linesWritten := strings.Split(written, "\n")
	linesBefore := strings.Split(before, "\n")
	if len(linesBefore) != len(linesWritten) {
		return after
	}
	lines := strings.Split(after, "\n")
	next := 0 // among the lines before
	for i, line := range lines {
		mayBeAdded := len(lines)-i > len(linesBefore)-next
		if next == len(linesBefore) || mayBeAdded && keyOf(line) != keyOf(linesBefore[next]) {
			continue
		}
		lines[i] = WithVariables(linesWritten[next], linesBefore[next], line)
		next++
	}
	return strings.Join(lines, "\n")
}

func keyOf(line string) string {
	key, _, _ := strings.Cut(line, ":")
	return key
}
