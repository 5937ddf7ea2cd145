// Package unread takes the files that plainly stand for an input and that airgap cannot read: what a failed
// download or an empty pipe leaves, programs that generate manifests, and the files of other installers. None of them
// may pass in silence.
package unread

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Format goes after the formats for which an empty file has a meaning, and before those that take any text.
func Format() source.Format {
	read := func(file *source.File, out *source.Found) bool {
		return readEmpty(file, out) || readLeftover(file, out) || readGenerator(file, out)
	}
	return source.Format{File: read, Object: readInstaller}
}

func readEmpty(file *source.File, out *source.Found) bool {
	// Repositories keep empty YAML for later, but no one keeps an empty list of images.
	mustHoldSomething := file.Given || file.NamedAsImageList() && file.Ext() == ".txt"
	if !mustHoldSomething || file.Binary || strings.TrimSpace(file.Text) != "" {
		return false
	}
	out.Gapf(record.GapUnreadFile, file.Whole(), "this input is empty").
		WithFix("see whether the command that wrote it has failed")
	return true
}

// leftover is what a failed download saves in place of a file.
type leftover struct {
	start     *regexp.Regexp
	what, fix string
	// onlyAsYAML is set for text that would be sound under another name.
	onlyAsYAML bool
}

const downloadAgain = "download it again, with 'curl --fail --location' and the address of the raw file"

var leftovers = []leftover{
	{
		start: regexp.MustCompile(`^version https://git-lfs\.github\.com/spec/`),
		what:  "a Git LFS pointer",
		fix:   "run 'git lfs pull'",
	},
	{
		start: regexp.MustCompile(`(?i)^(?:<\?xml[^>]*>\s*|<!--[^>]*>\s*)*` +
			`<(?:!doctype html|html|head|body|a href|error)\b`),
		what: "a web page",
		fix:  downloadAgain,
	},
	{
		start: regexp.MustCompile(`(?i)^(?:[345]\d\d:? +[a-z ]+\.?|(?:page )?not found|forbidden|unauthorized)$`),
		what:  "a server's error message",
		fix:   downloadAgain,
	},
	{
		start: regexp.MustCompile(`(?i)^\{\s*"(?:message|error)"\s*:\s*"[^"]*` +
			`(?:not found|unauthorized|forbidden|credentials|rate limit)[^{]*$`),
		what: "a server's error message",
		fix:  downloadAgain,
	},
	{
		// A proxy answers with a sentence, such as "no healthy upstream".
		start:      regexp.MustCompile(`(?i)^(?:[a-z]+(?:[,.]? [a-z]+)+[.!]?|upstream connect error .*)$`),
		what:       "a server's error message",
		fix:        downloadAgain,
		onlyAsYAML: true,
	},
}

// leftoverSample is more than the start of any of them.
const leftoverSample = 1024

func readLeftover(file *source.File, out *source.Found) bool {
	if !file.Given && !isNamedAsInput(file) {
		return false
	}
	content := strings.TrimSpace(file.Text)
	start := content[:min(len(content), leftoverSample)]
	for _, kind := range leftovers {
		applies := !kind.onlyAsYAML || file.NamedAsDocument()
		if !applies || !kind.start.MatchString(start) {
			continue
		}
		if file.Given {
			out.Errorf("%s is %s, and not the file itself", file.Label(), kind.what).WithFix("%s", kind.fix)
		} else {
			out.Gapf(record.GapUnreadFile, file.Whole(), "this is %s, and not the file itself", kind.what).
				WithFix("%s", kind.fix)
		}
		return true
	}
	return false
}

func isNamedAsInput(file *source.File) bool {
	isChartOrConfig := slices.Contains([]string{".tgz", ".toml", ".conf"}, file.Ext())
	return isChartOrConfig || file.NamedAsDocument() || file.NamedAsImageList()
}
