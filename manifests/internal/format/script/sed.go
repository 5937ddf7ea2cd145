package script

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/shell"
)

// substitution finds the halves of sed's s command, for one delimiter.
type substitution struct {
	delimiter           string
	search, replacement *regexp.Regexp
}

var substitutions = newSubstitutions("/|#,@%~!+")

func newSubstitutions(delimiters string) []substitution {
	var all []substitution
	for delimiter := range strings.SplitSeq(delimiters, "") {
		mark := regexp.QuoteMeta(delimiter)
		start := `(?:^|[;/\s])s` + mark
		half := `(?:\\.|[^\\` + mark + `])*`
		all = append(all, substitution{
			delimiter:   delimiter,
			search:      regexp.MustCompile(start + `(` + half + `)` + mark + half + mark),
			replacement: regexp.MustCompile(start + half + mark + `(` + half + `)` + mark),
		})
	}
	return all
}

var (
	sedEscape = regexp.MustCompile(`\\(\D)`)
	// wholeName has a registry and a tag, and is no part of a URL.
	wholeName = regexp.MustCompile(`(?:^|[\s"'=])([\w-]+(?:\.[\w-]+)+(?::\d+)?/[\w./-]+:\w[\w.-]*)(?:$|[\s"'])`)
	// openName has a variable for its registry or its tag, and openPause for all of the name.
	openName = regexp.MustCompile(`(?:^|[\s"'=])(\$\{\w+\}/[\w./-]+:[\w${}.-]+|` +
		`[\w-]+\.[\w.-]+/[\w./-]+:v?\$\{\w+\})`)
	openPause = regexp.MustCompile(`(?:sandbox|pause)_image *= *["']?(\$\{\w+\})(?:$|["'])`)
)

// readSed lists the names that sed puts into a file. What it looks for is not pulled, and must stay as it is.
func (r *reader) readSed(command shell.Command) (others []shell.Word) {
	for _, arg := range command.Args {
		for _, s := range substitutions {
			others = append(others, arg.Find(s.search)...)
			for _, replacement := range arg.Find(s.replacement) {
				r.readReplacement(replacement, command.Line)
				if strings.Contains("/@", s.delimiter) {
					others = append(others, replacement) // a new name may have the delimiter in it
				}
			}
		}
	}
	return others
}

func (r *reader) readReplacement(replacement shell.Word, line int) {
	plain := replacement.Without(sedEscape)
	for _, name := range slices.Concat(plain.Find(wholeName), plain.Find(openName), plain.Find(openPause)) {
		if name.IsOpen() || isWholeName(name) {
			r.pulls = append(r.pulls, pull{name: name, line: line, by: "sed"})
		}
	}
}
