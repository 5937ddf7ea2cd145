package redact

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// addressInText starts at a scheme or at USER:, and ends where a sentence or a quotation would end it.
	addressInText = regexp.MustCompile(`[a-zA-Z][\w+.-]*://[^\s"]+|[\w.%+$@-]+:[^\s"]+`)
	nextURL       = regexp.MustCompile(`[,;|='(\[][a-zA-Z][\w+.-]*://`)
	parameter     = regexp.MustCompile(`([?&#][\w.-]+=)(?:\(hidden\)|[^&#'<>)]*[^&#'<>):,.])`)
)

// publicParameters are those of Git remotes and of the registry API. Any other may be a signature or a token.
var publicParameters = []string{"ref", "version", "timeout", "scope", "service", "ns", "n", "last", "digest"}

// Message hides the logins and the query values of all addresses in a text. It leaves the sentences as they are.
func Message(text string) string {
	var shown strings.Builder
	for line := range strings.Lines(text) {
		hasLogin := strings.Count(line, "@") > strings.Count(line, "@sha256:")
		hasQuery := strings.ContainsAny(line, "?#") && strings.Contains(line, "=")
		if hasLogin || hasQuery {
			line = addressInText.ReplaceAllStringFunc(line, hideInAddresses)
		}
		shown.WriteString(line)
	}
	return shown.String()
}

// hideInAddresses takes one address, or a list of them with no space between.
func hideInAddresses(word string) string {
	var shown strings.Builder
	start := 0
	for _, next := range nextURL.FindAllStringIndex(word, -1) {
		shown.WriteString(hideInAddress(word[start : next[0]+1]))
		start = next[0] + 1
	}
	shown.WriteString(hideInAddress(word[start:]))
	return shown.String()
}

func hideInAddress(address string) string {
	prefix, login, rest := split(address)
	// Git over SSH has this user for everybody.
	if login != "" && login != "git@" {
		login = Hidden + "@"
	}
	return prefix + login + parameter.ReplaceAllStringFunc(rest, hideParameter)
}

func hideParameter(pair string) string {
	name, _, _ := strings.Cut(pair, "=")
	if slices.Contains(publicParameters, name[1:]) {
		return pair
	}
	return name + "=" + Hidden
}
