package helm

// This file adds calls of a meter to a template's text. Neither Helm nor text/template can stop a rendering, or say
// how far it has gone, so the template has to.

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// The names by which a template calls the meter.
const (
	stepFunc       = "airgapStep"
	enterFunc      = "airgapEnter"
	leaveFunc      = "airgapLeave"
	instrumentFunc = "airgapInstrument"
)

// instrumentChart returns a copy of a chart and its subcharts in which each template is instrumented.
func instrumentChart(c *chart.Chart) *chart.Chart {
	copied := *c
	copied.Templates = nil
	for _, template := range c.Templates {
		data := []byte(instrument(string(template.Data)))
		copied.Templates = append(copied.Templates, &common.File{Name: template.Name, Data: data})
	}
	copied.SetDependencies()
	for _, subchart := range c.Dependencies() {
		copied.AddDependency(instrumentChart(subchart))
	}
	return &copied
}

// instrument returns a template that renders the same text. It reports each turn of a loop, and each entry to and
// exit from a template, and it has the text that it gives to tpl instrumented too.
func instrument(template string) string {
	if !strings.Contains(template, "{{") {
		return template
	}
	var out strings.Builder
	var open blocks
	out.WriteString("{{" + enterFunc + "}}")
	for {
		text, _, found := strings.Cut(template, "{{")
		out.WriteString(text)
		if !found {
			break
		}
		next := readTag(template[len(text):])
		template = template[len(text)+next.length():]
		out.WriteString(open.instrument(next))
	}
	// The space keeps a brace at the end of the text apart from the call's. The dash would trim more than that space.
	if strings.HasSuffix(out.String(), "{") {
		return out.String() + " {{- " + leaveFunc + "}}"
	}
	return out.String() + "{{" + leaveFunc + "}}"
}

// blocks holds the keyword of each block that has not ended, the innermost last.
type blocks []string

// instrument returns the text of the next tag, with any call that goes before or after it.
func (b *blocks) instrument(t tag) string {
	text := t.withInstrumentedTpl()
	switch keyword := t.keyword(); keyword {
	case "if", "with":
		*b = append(*b, keyword)
	case "range":
		*b = append(*b, keyword)
		return text + t.callAfter(stepFunc)
	case "define", "block":
		*b = append(*b, keyword)
		return text + t.callAfter(enterFunc)
	case "end":
		if ended := b.pop(); ended == "define" || ended == "block" {
			return t.callBefore(leaveFunc) + text
		}
	}
	return text
}

func (b *blocks) pop() string {
	if len(*b) == 0 {
		return ""
	}
	last := (*b)[len(*b)-1]
	*b = (*b)[:len(*b)-1]
	return last
}

// tag is the tokens of what text/template calls an action, from "{{" to "}}".
type tag []string

// readTag reads the tag that s starts with.
func readTag(s string) tag {
	var t tag
	for s != "" {
		token := firstToken(s)
		t = append(t, token)
		s = s[len(token):]
		if token == "}}" {
			break
		}
	}
	return t
}

// firstToken returns a string, a comment, a delimiter, a word, or else one byte.
func firstToken(s string) string {
	if quoted, err := strconv.QuotedPrefix(s); err == nil {
		return quoted
	}
	if comment, ok := strings.CutPrefix(s, "/*"); ok {
		_, after, _ := strings.Cut(comment, "*/")
		return s[:len(s)-len(after)]
	}
	if strings.HasPrefix(s, "{{") || strings.HasPrefix(s, "}}") {
		return s[:2]
	}
	return s[:max(1, len(s)-len(strings.TrimLeftFunc(s, isWordRune)))]
}

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.$", r)
}

func isBlank(token string) bool { return strings.TrimSpace(token) == "" }

func (t tag) length() int { return len(strings.Join(t, "")) }

func (t tag) trimsBefore() bool { return len(t) > 2 && t[1] == "-" && isBlank(t[2]) }
func (t tag) trimsAfter() bool  { return len(t) > 2 && t[len(t)-2] == "-" && isBlank(t[len(t)-3]) }

// keyword returns the tag's first word.
func (t tag) keyword() string {
	for _, token := range t[1:] {
		if token != "-" && !isBlank(token) {
			return token
		}
	}
	return ""
}

// callAfter returns a call to follow the tag, which trims the text after it if the tag would have.
func (t tag) callAfter(function string) string {
	if t.trimsAfter() {
		return "{{" + function + " -}}"
	}
	return "{{" + function + "}}"
}

// callBefore is callAfter for the other side.
func (t tag) callBefore(function string) string {
	if t.trimsBefore() {
		return "{{- " + function + "}}"
	}
	return "{{" + function + "}}"
}

// withInstrumentedTpl returns the tag's text with each "tpl TEXT" as "tpl (airgapInstrument TEXT)".
func (t tag) withInstrumentedTpl() string {
	edited := slices.Clone(t)
	for i, token := range t {
		if token == "tpl" {
			edited[i] += " (" + instrumentFunc
			edited[t.operandEnd(i+1)-1] += ")"
		}
	}
	return strings.Join(edited, "")
}

// operandEnd returns the index of the token after the next operand.
func (t tag) operandEnd(at int) int {
	for at < len(t) && isBlank(t[at]) {
		at++
	}
	for depth := 0; at < len(t); at++ {
		isBoundary := isBlank(t[at]) || slices.Contains([]string{"|", ")", "}}"}, t[at])
		switch {
		case depth == 0 && isBoundary:
			return at
		case t[at] == "(":
			depth++
		case t[at] == ")":
			depth--
		}
	}
	return at
}
