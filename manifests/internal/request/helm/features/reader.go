package features

// This file turns templates into terms.

import (
	"maps"
	"path"
	"slices"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

// maxSteps bounds the reading of one chart. The largest public charts take a tenth of it.
const maxSteps = 5_000_000

type reader struct {
	cluster   *common.Capabilities
	templates map[string]*parse.Tree
	// open holds the templates that are being read. One that includes itself is not followed.
	open    []*parse.Tree
	wasRead map[*parse.Tree]bool
	steps   int
	fields  map[fieldOfBranch]term

	// dot and variables are those of the place in hand, and reached is the condition for getting there.
	dot       term
	variables []variable
	reached   term
}

type variable struct {
	name  string
	value term
}

func newReader(c *chart.Chart, cluster *common.Capabilities) *reader {
	r := &reader{
		cluster:   cluster,
		templates: map[string]*parse.Tree{},
		wasRead:   map[*parse.Tree]bool{},
		fields:    map[fieldOfBranch]term{},
		reached:   yes,
	}
	r.parseChart(c)
	return r
}

// parseChart takes the subcharts first, since a parent's definition replaces theirs.
func (r *reader) parseChart(c *chart.Chart) {
	for _, subchart := range c.Dependencies() {
		r.parseChart(subchart)
	}
	for _, template := range c.Templates {
		maps.Copy(r.templates, parseTemplate(path.Join(c.ChartFullPath(), template.Name), string(template.Data)))
	}
}

// parseTemplate returns a template and those that it defines, by name.
func parseTemplate(name, text string) map[string]*parse.Tree {
	trees := map[string]*parse.Tree{}
	tree := parse.New(name)
	tree.Mode = parse.SkipFuncCheck
	_, _ = tree.Parse(text, "", "", trees) // the rendering reports a fault
	return trees
}

func (r *reader) include(name string, dot term) term {
	tree := r.templates[name]
	if tree == nil || slices.Contains(r.open, tree) {
		return nil
	}
	outerDot, outerVariables := r.dot, r.variables
	r.wasRead[tree] = true
	r.open = append(r.open, tree)
	r.dot, r.variables = dot, []variable{{"$", dot}}
	result := r.list(tree.Root)
	r.dot, r.variables = outerDot, outerVariables
	r.open = r.open[:len(r.open)-1]
	return result
}

func (r *reader) list(list *parse.ListNode) term {
	if list == nil {
		return nothing
	}
	var parts []term
	for _, node := range list.Nodes {
		parts = append(parts, r.node(node))
	}
	return join(parts)
}

// step reports whether the reading may go on.
func (r *reader) step() bool {
	r.steps++
	return r.steps <= maxSteps
}

func (r *reader) node(node parse.Node) term {
	if !r.step() {
		return nil
	}
	switch node := node.(type) {
	case *parse.TextNode:
		return &constant{string(node.Text)}
	case *parse.ActionNode:
		if result := r.bind(node.Pipe); len(node.Pipe.Decl) == 0 {
			return result
		}
	case *parse.TemplateNode:
		return r.include(node.Name, r.pipeline(node.Pipe))
	case *parse.IfNode:
		return r.conditional(&node.BranchNode)
	case *parse.WithNode:
		return r.conditional(&node.BranchNode)
	case *parse.RangeNode:
		return r.loop(node)
	}
	return nothing
}

func (r *reader) conditional(node *parse.BranchNode) term {
	defer r.dropVariables(len(r.variables))
	condition := r.bind(node.Pipe)
	dot := r.dot
	if node.NodeType == parse.NodeWith {
		dot = condition
	}
	then := r.block(node.List, condition, dot)
	otherwise := r.block(node.ElseList, not(condition), r.dot)
	return choose(condition, then, otherwise)
}

// block reads what a condition leads to.
func (r *reader) block(list *parse.ListNode, condition, dot term) term {
	defer r.dropVariables(len(r.variables))
	outerReached, outerDot := r.reached, r.dot
	r.reached, r.dot = choose(r.reached, condition, no), dot
	result := r.list(list)
	r.reached, r.dot = outerReached, outerDot
	return result
}

func (r *reader) dropVariables(keep int) { r.variables = r.variables[:keep] }

// bind returns the result of a pipeline, and gives it to the variable that the pipeline names.
func (r *reader) bind(pipe *parse.PipeNode) term {
	result := r.pipeline(pipe)
	for _, declared := range pipe.Decl {
		if v := r.variable(declared.Ident[0]); pipe.IsAssign && v != nil {
			v.value = choose(r.reached, result, v.value)
		} else {
			r.variables = append(r.variables, variable{declared.Ident[0], result})
		}
	}
	return result
}

func (r *reader) variable(name string) *variable {
	for i, v := range slices.Backward(r.variables) {
		if v.name == name {
			return &r.variables[i]
		}
	}
	return nil
}
