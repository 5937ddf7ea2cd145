package dockerfile

// This file splits a Dockerfile into its instructions. BuildKit's parser does not tell where a word is written.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/shell"
)

type instruction struct {
	name string // in upper case
	rest shell.Word
	line int
}

// operands returns the words that are no flags.
func (in instruction) operands() []shell.Word {
	isFlag := func(word shell.Word) bool { return strings.HasPrefix(word.String(), "--") }
	return slices.DeleteFunc(in.rest.Fields(), isFlag)
}

// stageName returns the name that a FROM gives its stage, or "".
func (in instruction) stageName() string {
	operands := in.operands()
	if in.name != "FROM" || len(operands) != 3 {
		return ""
	}
	return strings.ToLower(operands[2].String())
}

var (
	// Files for Windows choose the backtick, \x60, to continue a line.
	backtickEscape = regexp.MustCompile(`(?i)^(?:#.*\n)*#\s*escape\s*=\s*\x60`)
	hereDocument   = regexp.MustCompile(`(?:^|\s)<<-?["']?([A-Za-z_]\w*)`)
)

func split(content string) []instruction {
	escape := `\\`
	if backtickEscape.MatchString(content) {
		escape = `\x60`
	}
	// Comments and empty lines may stand between the lines of an instruction.
	continuation := regexp.MustCompile(escape + `[ \t]*\r?\n(?:[ \t]*(?:#.*|\r)?\n)*`)
	logicalLine := regexp.MustCompile(`^[ \t]*(?:#.*|(?:` + continuation.String() + `|.)*)\n?`)

	var instructions []instruction
	line := 1
	for at := 0; at < len(content); {
		written := logicalLine.FindString(content[at:])
		joined := shell.Literal(written, at).Without(continuation)
		length := len(written)
		if words := joined.Fields(); len(words) > 0 && !strings.HasPrefix(words[0].String(), "#") {
			name := words[0].String()
			rest := joined.Slice(strings.Index(joined.String(), name)+len(name), len(written))
			instructions = append(instructions, instruction{name: strings.ToUpper(name), rest: rest, line: line})
			length += documentsLength(joined.String(), content[at+length:])
		}
		line += strings.Count(content[at:at+length], "\n")
		at += length
	}
	return instructions
}

// documentsLength returns how much of the text after an instruction belongs to its here-documents.
func documentsLength(written, following string) int {
	length := 0
	for _, document := range hereDocument.FindAllStringSubmatch(written, -1) {
		end := regexp.MustCompile(`(?m)^\t*` + document[1] + `\r?$`).FindStringIndex(following[length:])
		if end != nil {
			length += end[1]
		}
	}
	return length
}
