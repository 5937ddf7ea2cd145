// Package shell tells which commands a script may run, without running any. It fills in the variables to which the
// script itself gives literal values, unrolls loops over them, follows calls of its functions, and takes every branch.
// Anything else, such as an argument or the output of a command, is left open.
package shell

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Script is what a script may do, in order.
type Script struct {
	Commands    []Command
	Assignments []Assignment
	// Dissected are the values that an expansion takes apart, as ${name#*/} does.
	Dissected []Word
}

// Command is one run of a program, without the sudo or env before it.
type Command struct {
	// Args start with the program.
	Args []Word
	Line int
	// Input is its here-document, or nil. Output is the file that it is redirected to, or "".
	Input  *Document
	Output string
	// Appends is set if it adds to that file.
	Appends bool
	// Captured is set if its output goes into a pipe or a variable.
	Captured bool
}

// Program returns the name of the program, without its folder.
func (c Command) Program() string { return path.Base(c.Args[0].String()) }

// Assignment gives a variable a value.
type Assignment struct {
	Name  string
	Value Word
	Line  int
}

// Parse reads a script in the language of Bash, which includes that of sh.
func Parse(script string) (*Script, error) {
	r := &reader{Variables: NewVariables(), script: &Script{}}
	if err := r.readText(Literal(script, 0)); err != nil {
		return nil, err
	}
	// Another script may call the rest. Callers mostly stand below what they call.
	for _, f := range slices.Backward(r.functions) {
		if !f.isCalled {
			r.call(f, nil)
		}
	}
	if r.steps > maxSteps {
		return nil, fmt.Errorf("it takes more than the limit of %d steps", maxSteps)
	}
	r.script.Dissected = r.Dissected
	return r.script, nil
}

func newParser() *syntax.Parser { return syntax.NewParser(syntax.Variant(syntax.LangBash)) }

var shebang = regexp.MustCompile(`^#! *\S*(?:/env +(?:-S +)?|/)(?:ba|a|da|k|z)?sh\b`)

// IsScript goes by a file's first line, and then by its name.
func IsScript(name, content string) bool {
	if strings.HasPrefix(content, "#!") {
		return shebang.MatchString(content)
	}
	return slices.Contains([]string{".sh", ".bash"}, path.Ext(strings.TrimSuffix(strings.ToLower(name), ".j2")))
}
