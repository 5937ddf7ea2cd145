package logs

import (
	"regexp"
	"strings"
)

// statement is one event or log entry. Its words are matched with all white space and escapes squeezed
// out, so that it does not matter where it was wrapped or how many times it was quoted.
//
// Places in a statement are offsets in the squeezed text, unless they are called raw.
type statement struct {
	raw        string
	line       int     // on which raw starts
	exact      string  // squeezed
	text       string  // squeezed, in lower case
	rawOffsets []int32 // the place in raw of each squeezed byte
}

// objectHeader starts what `describe` prints of an object, also inside a JSON string.
const objectHeader = `Name:\s+\S+(?:\s|\\n)+Namespace:`

// headerSize is enough for the longest header: a pod's name and the padding around it.
const headerSize = 320

// A statement starts at a header. Line ends say little, since pasted text is wrapped at any column or
// flattened to one line.
var (
	// inlineHeader counts anywhere. mayStartInlineHeader knows how each of these begins.
	inlineHeader = startsWithAny(
		`(?:Warning|Normal)\s+[A-Z][A-Za-z]+\s`, // an event
		`[EWIF]\d{4} +\d\d:\d\d:\d\d`,           // klog
		objectHeader,
		`time=\\*"\d`,                         // logrus
		`\[(?:ERROR|WARNING|FATAL|INFO)[ \]]`, // kubeadm and CoreDNS
		"```",                                 // a code block in a bug report
	)
	// lineHeader counts only at the start of a line.
	lineHeader = startsWithAny(
		`[A-Z][a-z]{2} +\d+ \d\d:\d\d:\d\d`,  // the journal
		`\d{4}-\d\d-\d\d[T ]\d\d:`,           // an ISO time
		`[ \t\r]*\n[ \t\r]*\n`,               // two empty lines
		`[$#] |\[\w+@`,                       // a shell's prompt
		`TASK \[`,                            // Ansible
		`-? *(?:apiVersion|lastTimestamp): `, // an object in YAML
	)
)

func startsWithAny(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(patterns, "|") + `)`)
}

// statementLength returns the place of the first header after the start of log, or else its length.
func statementLength(log string) int {
	for i := 1; i < len(log); i++ {
		head := log[i:min(len(log), i+headerSize)]
		if log[i-1] == '\n' && lineHeader.MatchString(head) {
			return i
		}
		if mayStartInlineHeader(head) && inlineHeader.MatchString(head) {
			return i
		}
	}
	return len(log)
}

// mayStartInlineHeader lets the slow pattern see only the places where it has a chance.
func mayStartInlineHeader(head string) bool {
	switch head[0] {
	case 'E', 'I', 'F', 'W':
		monthFollows := len(head) > 1 && (head[1] == '0' || head[1] == '1')
		return monthFollows || strings.HasPrefix(head, "Warning")
	case 't':
		return strings.HasPrefix(head, "time=")
	case 'N', '[', '`':
		return true
	}
	return false
}
