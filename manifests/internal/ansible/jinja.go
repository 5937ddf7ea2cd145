package ansible

// This file renders Jinja templates: it finds the expressions in a text, and puts their values in.

import (
	"errors"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
)

const (
	// maxSteps bounds the variables that one value may consult, which also ends a loop of them.
	maxSteps = 1000
	// maxValue is many times the longest image reference.
	maxValue = 8 << 10
)

var errUnsupported = errors.New("it uses more of Jinja than variables and simple filters")

// Lookup returns the value of a variable as written, or nil if it is not defined.
type Lookup func(name string) *yamldoc.Node

// Render returns the text that Ansible makes of a value. It knows variables, their keys and items, ~ and +,
// and a few filters: what inventories use to put an image's name together. Anything else, such as a lookup
// or a fact, exists only while a play runs, and is an error.
func Render(value *yamldoc.Node, lookup Lookup) (string, error) {
	r := &renderer{lookup: lookup}
	return r.render(value)
}

// renderer renders one value, and the variables that it uses.
type renderer struct {
	lookup Lookup
	steps  int
}

var (
	// tagStart matches the start of an expression, a statement or a comment.
	tagStart = regexp.MustCompile(`\{[{%#]`)
	rawBlock = regexp.MustCompile(`^\{%\s*raw\s*%\}((?s:.*?))\{%\s*endraw\s*%\}`)
)

func (r *renderer) render(value *yamldoc.Node) (string, error) {
	r.steps++
	switch {
	case r.steps > maxSteps:
		return "", errors.New("its variables refer to each other without end")
	case !value.Is(yamldoc.Scalar):
		return "", errors.New("it is a list or a map, where text is wanted")
	case isEncrypted(value.Value):
		return "", errors.New("it is encrypted")
	}
	var out strings.Builder
	rest := value.Value
	for {
		tag := tagStart.FindStringIndex(rest)
		if tag == nil {
			return out.String() + rest, nil
		}
		rendered, after, err := r.renderTag(rest[tag[0]:])
		if err != nil {
			return "", err
		}
		out.WriteString(rest[:tag[0]])
		out.WriteString(rendered)
		rest = after
	}
}

// renderTag renders the tag that s starts with, and returns the text after it too.
func (r *renderer) renderTag(s string) (rendered, after string, err error) {
	if block := rawBlock.FindStringSubmatch(s); block != nil {
		return block[1], s[len(block[0]):], nil
	}
	inside, isExpression := strings.CutPrefix(s, "{{")
	if !isExpression {
		return "", "", errUnsupported
	}
	p := &parser{renderer: r, rest: strings.TrimPrefix(inside, "-")}
	result := p.expression()
	if !p.accept("-}}") {
		p.expect("}}")
	}
	if p.fault != nil {
		return "", "", p.fault
	}
	return result.text, p.rest, result.err
}

func isEncrypted(s string) bool { return strings.HasPrefix(s, "$ANSIBLE_VAULT") }
