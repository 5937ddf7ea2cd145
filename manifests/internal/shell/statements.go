package shell

// This file follows a script from statement to statement.

import (
	"cmp"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxSteps bounds loops within loops, and functions that call each other from many branches.
const maxSteps = 20_000

// reader is one reading of a script.
type reader struct {
	*Variables
	script *Script

	functions []*function
	// shadowed holds the values that the local variables of the current function hide.
	shadowed bindings
	// outerLine is set within a script that a command of the outer one is given as text.
	outerLine int
	depth     int // of such scripts
	captured  bool
	steps     int
}

func (r *reader) readText(script Word) error {
	file, err := newParser().Parse(strings.NewReader(withoutJinja(script.String())), "")
	if err != nil {
		return err
	}
	outer := r.source
	r.source = script
	r.readAll(file.Stmts)
	r.source = outer
	return nil
}

// jinja matches an expression as Ansible's users write it, and a statement.
var jinja = regexp.MustCompile(`\{\{ [^\n]*? \}\}|\{%-? [^\n]*? -?%\}`)

// withoutJinja shows the parser a word for each expression, and blanks for each statement. Every offset holds, so
// the words still get their text from the script.
func withoutJinja(script string) string {
	return jinja.ReplaceAllStringFunc(script, func(match string) string {
		if strings.HasPrefix(match, "{%") {
			return strings.Repeat(" ", len(match))
		}
		return strings.Repeat("_", len(match))
	})
}

func (r *reader) lineOf(node syntax.Node) int { return cmp.Or(r.outerLine, int(node.Pos().Line())) }

func (r *reader) readAll(statements []*syntax.Stmt) {
	for _, statement := range statements {
		r.read(statement)
	}
}

func (r *reader) read(statement *syntax.Stmt) {
	r.steps++
	if r.steps > maxSteps {
		return
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		r.readWithin(command)
		r.readCall(command, statement.Redirs)
	case *syntax.DeclClause:
		r.readWithin(command)
		r.readDeclaration(command)
	case *syntax.BinaryCmd:
		r.readPair(command)
	case *syntax.IfClause:
		r.readIf(command)
	case *syntax.CaseClause:
		r.readCase(command)
	case *syntax.ForClause:
		r.readFor(command)
	case *syntax.FuncDecl:
		r.declare(command)
	case nil:
	default:
		r.readWithin(command)
	}
}

// readWithin reads the statements within a node, such as those of a block or of $(…).
func (r *reader) readWithin(outer syntax.Node) {
	syntax.Walk(outer, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			r.readCaptured(node.Stmts...)
		case *syntax.Stmt:
			r.read(node)
		default:
			return true
		}
		return false
	})
}

func (r *reader) readCaptured(statements ...*syntax.Stmt) {
	outer := r.captured
	r.captured = true
	r.readAll(statements)
	r.captured = outer
}

func (r *reader) readPair(pair *syntax.BinaryCmd) {
	if pair.Op == syntax.Pipe || pair.Op == syntax.PipeAll {
		r.readCaptured(pair.X)
		r.read(pair.Y)
		return
	}
	r.read(pair.X)
	r.branch(skip, func() { r.read(pair.Y) })
}

func skip() {}

// readIf takes nil for an "else" that is left out.
func (r *reader) readIf(clause *syntax.IfClause) {
	switch {
	case clause == nil:
	case len(clause.Cond) == 0:
		r.readAll(clause.Then)
	default:
		r.readAll(clause.Cond)
		r.branch(func() { r.readAll(clause.Then) }, func() { r.readIf(clause.Else) })
	}
}

func (r *reader) readCase(clause *syntax.CaseClause) {
	ways := []func(){skip}
	for _, item := range clause.Items {
		ways = append(ways, func() { r.readAll(item.Stmts) })
	}
	r.branch(ways...)
}

func (r *reader) readFor(clause *syntax.ForClause) {
	loop, isOverWords := clause.Loop.(*syntax.WordIter)
	if !isOverWords {
		r.readAll(clause.Do)
		return
	}
	r.readWithin(loop)
	var items []Word
	r.forEachChoice(loop.Items, func() { items = append(items, r.fields(loop.Items...)...) })
	if !loop.InPos.IsValid() {
		items = r.elements(&syntax.ParamExp{Param: &syntax.Lit{Value: arguments}})
	}
	// A list that is empty here is filled in by something that this reading does not follow.
	if len(items) == 0 {
		items = []Word{open(computed, byProgram)}
	}
	for _, item := range items {
		r.Set(loop.Name.Value, item)
		r.readAll(clause.Do)
	}
}
