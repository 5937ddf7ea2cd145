package yamldoc

import "go.yaml.in/yaml/v3"

// converter turns the YAML library's nodes into this package's. An alias is not copied, but it is counted against
// the limits as if it were, since whoever walks the nodes will go through it.
type converter struct {
	doc *document
	// linesBefore is how many lines of the document precede the text that the library was given.
	linesBefore int
	anchors     map[*yaml.Node]anchored
	// values counts the values so far, and aliased those among them that aliases stand for.
	values, aliased int
	// deepest is the greatest depth reached at or below the node that is being converted.
	deepest int
	fault   *Error
}

// anchored is a node that an alias may stand for.
type anchored struct {
	node *Node
	// values counts the node and all below it, and height is how many levels there are below it.
	values, height int
}

// fromYAML converts a value that stands in no text.
func fromYAML(value *yaml.Node) *Node {
	c := converter{doc: &document{}}
	return c.convert(value, 0)
}

func (c *converter) convert(parsed *yaml.Node, depth int) *Node {
	n := &Node{doc: c.doc, line: int32(c.linesBefore + parsed.Line - 1), column: int32(parsed.Column - 1)}
	if depth > maxDepth {
		c.fault = c.doc.tooDeep(parsed.Line)
	}
	if c.fault != nil {
		return n
	}
	valuesBefore := c.values
	deepestBefore := c.deepest
	c.values++
	c.deepest = depth
	switch parsed.Kind {
	case yaml.AliasNode:
		c.fillAlias(n, parsed, depth)
	case yaml.ScalarNode:
		fillScalar(n, parsed)
	default:
		c.fillCollection(n, parsed, depth)
	}
	if parsed.Anchor != "" {
		c.remember(parsed, anchored{node: n, values: c.values - valuesBefore, height: c.deepest - depth})
	}
	c.deepest = max(c.deepest, deepestBefore)
	return n
}

func (c *converter) remember(parsed *yaml.Node, a anchored) {
	if c.anchors == nil {
		c.anchors = map[*yaml.Node]anchored{}
	}
	c.anchors[parsed] = a
}

func (c *converter) fillAlias(n *Node, alias *yaml.Node, depth int) {
	target, finished := c.anchors[alias.Alias]
	if !finished {
		c.fault = c.doc.beyondLimit(alias.Line, "alias *%s is inside its own anchor", alias.Value)
		return
	}
	c.values += target.values
	c.aliased += target.values
	c.deepest = depth + target.height
	if c.aliased > maxAliased {
		c.fault = c.doc.beyondLimit(alias.Line, "aliases expand to more than the limit of %d values", maxAliased)
		return
	}
	if c.deepest > maxDepth {
		c.fault = c.doc.tooDeep(alias.Line)
		return
	}
	n.anchor = target.node
	n.Kind = n.anchor.Kind
	n.Value = n.anchor.Value
	n.content = n.anchor.content
	n.null = n.anchor.null
	if n.Kind == Scalar {
		c.doc.scalarAliases = append(c.doc.scalarAliases, n)
	}
}

func fillScalar(n *Node, parsed *yaml.Node) {
	n.Kind = Scalar
	n.style = scalarStyle(parsed.Style)
	n.null = parsed.Tag == nullTag
	if !n.null {
		n.Value = parsed.Value
	}
}

func scalarStyle(s yaml.Style) style {
	switch {
	case s&yaml.SingleQuotedStyle != 0:
		return singleQuoted
	case s&yaml.DoubleQuotedStyle != 0:
		return doubleQuoted
	case s&yaml.LiteralStyle != 0:
		return literal
	case s&yaml.FoldedStyle != 0:
		return folded
	}
	return plain
}

func (c *converter) fillCollection(n *Node, parsed *yaml.Node, depth int) {
	if parsed.Style&yaml.FlowStyle != 0 {
		n.style = flow
	}
	n.content = make([]*Node, len(parsed.Content))
	for i, child := range parsed.Content {
		n.content[i] = c.convert(child, depth+1)
	}
	n.written = int32(len(n.content))
	if parsed.Kind != yaml.MappingNode {
		n.Kind = List
		return
	}
	n.Kind = Map
	for i := 0; i < len(parsed.Content); i += 2 {
		if parsed.Content[i].Tag == mergeTag {
			merge(n, n.content[i+1])
		}
	}
}

// merge adds to n the entries that it lacks, from a map or a list of maps.
// The "<<" entry stays, since edits need its place in the text.
func merge(n, from *Node) {
	has := map[string]bool{}
	for key := range n.Entries() {
		has[key.Value] = true
	}
	sources := []*Node{from}
	if from.Is(List) {
		sources = from.Items()
	}
	for _, source := range sources {
		for key, value := range source.Entries() {
			if !has[key.Value] {
				has[key.Value] = true
				n.content = append(n.content, key, value)
			}
		}
	}
}
