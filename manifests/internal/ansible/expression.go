package ansible

// This file evaluates a Jinja expression as it parses it, by this grammar:
//
//	expression = filtered { ("~" | "+") filtered }
//	filtered   = primary { "|" NAME [ "(" [ expression { "," expression } ] ")" ] }
//	primary    = "(" expression ")" | STRING | NUMBER | BOOLEAN | NAME { "." KEY | "[" expression "]" }

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
)

// operand is the outcome of part of an expression. An error is carried along, since a default may replace it.
type operand struct {
	text string
	err  error
}

// noteError keeps the first error that goes into the operand.
func (o *operand) noteError(err error) {
	if o.err == nil {
		o.err = err
	}
}

// bounded returns the operand, or an error in place of one that has grown too long.
func (o operand) bounded() operand {
	if len(o.text) > maxValue {
		return operand{err: fmt.Errorf("it is longer than the limit of %d bytes", maxValue)}
	}
	return o
}

// undefinedError is the one error that the default filter replaces.
type undefinedError struct{ name string }

func (u undefinedError) Error() string { return u.name + " is not defined in the inventory" }

// parser reads one expression.
type parser struct {
	*renderer
	rest string
	// expressions counts the inner ones too, and so bounds the recursion.
	expressions int
	// fault is in the expression itself, so no default can mend it. After one, there are no more tokens.
	fault error
}

var tokenPattern = regexp.MustCompile(`^\s*(-?\}\}|"[^"]*"|'[^']*'|\d+(?:\.\d+)*|\w+|[~+|.,()\[\]])`)

// fail keeps the first fault.
func (p *parser) fail(err error) {
	if p.fault == nil {
		p.fault = err
	}
}

// next consumes a token. It returns "" if there is none.
func (p *parser) next() string {
	match := tokenPattern.FindStringSubmatch(p.rest)
	if match == nil || p.fault != nil {
		return ""
	}
	p.rest = p.rest[len(match[0]):]
	return match[1]
}

// accept consumes the next token if it is this one, and reports whether it was.
func (p *parser) accept(token string) bool {
	before := p.rest
	if p.next() == token {
		return true
	}
	p.rest = before
	return false
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail(errUnsupported)
	}
}

func (p *parser) expression() operand {
	p.expressions++
	if p.expressions > maxSteps {
		p.fail(errUnsupported)
		return operand{err: p.fault}
	}
	result := p.filtered()
	for p.accept("~") || p.accept("+") {
		more := p.filtered()
		result.text += more.text
		result.noteError(more.err)
		result = result.bounded()
	}
	return result
}

func (p *parser) filtered() operand {
	result := p.primary()
	for p.accept("|") {
		name := p.next()
		arguments := p.arguments()
		result = p.applyFilter(name, result, arguments).bounded()
	}
	return result
}

func (p *parser) arguments() []operand {
	if !p.accept("(") || p.accept(")") {
		return nil
	}
	arguments := []operand{p.expression()}
	for p.accept(",") {
		arguments = append(arguments, p.expression())
	}
	p.expect(")")
	return arguments
}

func (p *parser) primary() operand {
	token := p.next()
	switch {
	case token == "(":
		inner := p.expression()
		p.expect(")")
		return inner
	case token == "" || startsWithOneOf(token, "-}~+|.,)[]"):
		p.fail(errUnsupported)
		return operand{err: p.fault}
	case startsWithOneOf(token, quotes):
		return operand{text: token[1 : len(token)-1]}
	case isConstant(token):
		return operand{text: token}
	}
	if p.accept("(") {
		p.fail(fmt.Errorf("it calls %s(), which only Ansible can run", token))
		return operand{err: p.fault}
	}
	return p.variable(token)
}

const quotes = `"'`

func startsWithOneOf(s, chars string) bool { return strings.IndexAny(s, chars) == 0 }

func isConstant(token string) bool {
	isBoolean := strings.EqualFold(token, "true") || strings.EqualFold(token, "false")
	return isBoolean || startsWithOneOf(token, digits)
}

// variable reads the keys and indexes after a variable's name, and renders the value that they lead to.
func (p *parser) variable(name string) operand {
	var result operand
	value := p.lookup(name)
	for {
		key, found := p.subscript()
		if !found {
			break
		}
		name += "." + key.text
		result.noteError(key.err)
		// A text may render to a map, and a default must not stand in for what that holds.
		if value.Is(yamldoc.Scalar) {
			result.noteError(errUnsupported)
		}
		value = child(value, key.text)
	}
	if value == nil {
		result.noteError(undefinedError{name})
	}
	if result.err != nil {
		return result
	}
	text, err := p.render(value)
	return operand{text: text, err: err}.bounded()
}

// subscript reads .KEY or [KEY], if one of them comes next.
func (p *parser) subscript() (key operand, found bool) {
	if p.accept(".") {
		return operand{text: p.next()}, true
	}
	if !p.accept("[") {
		return operand{}, false
	}
	key = p.expression()
	p.expect("]")
	return key, true
}

// child returns a map's value or a list's item, or nil.
func child(n *yamldoc.Node, key string) *yamldoc.Node {
	index, err := strconv.Atoi(key)
	items := n.Items()
	if inRange := 0 <= index && index < len(items); err == nil && inRange {
		return items[index]
	}
	return n.Get(key)
}
