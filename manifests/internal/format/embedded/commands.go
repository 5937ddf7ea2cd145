package embedded

// This file has the commands that run on a machine read as scripts.

import (
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// impliesImages matches the commands whose images no search of their words would find.
var impliesImages = regexp.MustCompile(`\bkubeadm\b.* (?:init|pull|apply)\b|` +
	`\b(?:docker|podman|nerdctl|crictl|ctr)\b.* (?:pull|run) |<<[^\n]*\n(?s:.*)(?:containerd|\[crio)`)

// readCommand reads a command that is one text.
func (h *holder) readCommand(command *yamldoc.Node) {
	if impliesImages.MatchString(command.Text()) {
		h.add(entry{path: "command.sh", group: command, value: command, content: plain(command)})
	}
}

const (
	// betweenWords ends one quoted word and starts the next. quoteInWord is a quote within one.
	betweenWords = `'  '`
	quoteInWord  = `'"'"'`
)

// readArguments reads a command that is a list of words.
func (h *holder) readArguments(command *yamldoc.Node) {
	items := command.Items()
	var words []string
	for _, item := range items {
		words = append(words, strings.ReplaceAll(item.Text(), "'", quoteInWord))
	}
	if !impliesImages.MatchString(strings.Join(words, " ")) || h.file.Rendered() {
		return
	}
	outer := h.file
	line := command.Line()
	script := &source.File{
		Input:       outer.Within(line, "command.sh"),
		Text:        "'" + strings.Join(words, betweenWords) + "'",
		DecodedFrom: outer,
		OuterLine:   func(int) int { return line },
	}
	// The words of an edited script must be told apart again.
	if strings.Count(script.Text, betweenWords) == len(words)-1 {
		script.Encode = func(edited string, edits *source.Edits) error {
			for i, word := range strings.Split(edited[1:len(edited)-1], betweenWords) {
				if word != words[i] {
					edits.YAML(outer).Set(items[i], strings.ReplaceAll(word, quoteInWord, "'"))
				}
			}
			return nil
		}
	}
	h.out.Files = append(h.out.Files, script)
	h.out.Taken = append(h.out.Taken, command)
}
