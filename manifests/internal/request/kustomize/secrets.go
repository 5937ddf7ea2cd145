package kustomize

import (
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
)

// quotations match where Kustomize's errors quote what it has read, which may be a Secret's data under any name.
// The groups are what stays before and after.
var quotations = []*regexp.Regexp{
	regexp.MustCompile("(?s)(with config: )`\n.*?\n`()"),
	regexp.MustCompile(`(\[patch: )"(?:[^"\\]|\\.)*"()`),
	regexp.MustCompile(`(?s)(literal sources ).*(, expected key=value)`),
	regexp.MustCompile(`(?s)(line )\[[\d ]*\]( has invalid utf8 bytes).*`),
	regexp.MustCompile(`(unknown anchor )'.*'()`),
	// An object, as Go or JSON prints it, and an inline config of several lines.
	regexp.MustCompile(`(?s)()(?:map\[|\{).*[\]}]()`),
	regexp.MustCompile(`(?s)(\n)[ -]*[\w.]+:.*\n()`),
}

// withoutSecrets returns one of Kustomize's errors in a form that can be printed and recorded.
func withoutSecrets(err error) string {
	message := err.Error()
	for _, quotation := range quotations {
		message = quotation.ReplaceAllString(message, "${1}"+redact.Hidden+"${2}")
	}
	return redact.Text(strings.TrimSpace(message))
}
