package yamldoc

import (
	"errors"
	"io"
	"iter"
	"runtime"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"
)

const (
	// maxDepth is about ten times the nesting of the deepest CRD schemas.
	maxDepth = 500
	// maxAliased bounds the values that a document's aliases stand for, against "billion laughs".
	maxAliased = 1_000_000
	// parallelSize is the length from which a text's documents are worth parsing side by side.
	parallelSize = 64 << 10
)

// Parse returns the root of each document in a YAML or JSON stream, leaving out the empty ones.
// A failure is an *Error. The nodes of one document must not be used from two goroutines at once.
func Parse(s string) ([]*Node, error) { return parse(s, nil) }

// parse parses a stream that stands in the scalar outer, or by itself if that is nil.
func parse(s string, outer *Node) ([]*Node, error) {
	docs := splitDocuments(s)
	for _, d := range docs {
		d.outer = outer
	}
	return parseDocuments(docs)
}

// First returns the root of the first document in a text that is known to be valid, or nil if it has none.
func First(s string) *Node {
	roots, _ := Parse(s)
	if len(roots) == 0 {
		return nil
	}
	return roots[0]
}

// ParseInParts is Parse for a stream that may be long. It gives a few documents at a time, so that the caller can
// Fold them before more are parsed. It ends after a failure.
func ParseInParts(s string) iter.Seq2[[]*Node, error] {
	return func(yield func([]*Node, error) bool) {
		for docs := splitDocuments(s); len(docs) > 0; {
			count := 1
			for count < len(docs) && lengthOf(docs[:count]) < pieceSize {
				count++
			}
			roots, err := parseDocuments(docs[:count])
			if !yield(roots, err) || err != nil {
				return
			}
			docs = docs[count:]
		}
	}
}

// lengthOf returns the length of the text of some documents that follow each other.
func lengthOf(docs []*document) int {
	last := docs[len(docs)-1]
	return last.base + len(last.text) - docs[0].base
}

func parseDocuments(docs []*document) ([]*Node, error) {
	parseAll := parseInTurn
	if lengthOf(docs) >= parallelSize && len(docs) > 1 {
		parseAll = parseSideBySide
	}
	if err := parseAll(docs); err != nil {
		return nil, err
	}
	var roots []*Node
	for _, d := range docs {
		roots = append(roots, d.roots...)
	}
	return roots, nil
}

func parseInTurn(docs []*document) *Error {
	for _, d := range docs {
		if err := d.parse(); err != nil {
			return err
		}
	}
	return nil
}

// parseSideBySide returns the fault that is first in the text, not the one that is found first.
func parseSideBySide(docs []*document) *Error {
	faults := make([]*Error, len(docs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, d := range docs {
		group.Go(func() error {
			faults[i] = d.parse()
			return nil
		})
	}
	_ = group.Wait() // the group is given no errors
	for _, fault := range faults {
		if fault != nil {
			return fault
		}
	}
	return nil
}

const documentMarker = "---"

// splitDocuments cuts a stream before each "---" line, which YAML forbids inside any value.
func splitDocuments(s string) []*document {
	var docs []*document
	current := &document{}
	for at := nextMarker(s, 0); at >= 0; at = nextMarker(s, at) {
		if !startsDocument(s, at) {
			continue
		}
		current.text = s[current.base:at]
		docs = append(docs, current)
		current = &document{base: at, linesBefore: current.linesBefore + strings.Count(current.text, "\n")}
	}
	current.text = s[current.base:]
	return append(docs, current)
}

// nextMarker returns the offset of the next line after from that starts with "---", or -1.
func nextMarker(s string, from int) int {
	i := strings.Index(s[from:], "\n"+documentMarker)
	if i < 0 {
		return -1
	}
	return from + i + 1
}

func startsDocument(s string, marker int) bool {
	after := marker + len(documentMarker)
	standsAlone := after == len(s) || isSpace(s[after])
	// A directive such as %YAML belongs to the document after it.
	previousLine := strings.LastIndexByte(s[:marker-1], '\n') + 1
	return standsAlone && s[previousLine] != '%'
}

// parse reads the text as JSON if it starts as that, and else, or failing that, as YAML.
func (d *document) parse() *Error {
	if !hasOneOf(d.text, skipSpace(d.text, 0), "{[") {
		return d.parseYAML()
	}
	jsonFault := d.parseJSON()
	if jsonFault == nil || jsonFault.Limit {
		return jsonFault
	}
	d.json = false
	d.roots = nil
	yamlFault := d.parseYAML()
	if yamlFault == nil || yamlFault.Limit {
		return yamlFault
	}
	// A key in double quotes shows that the text was meant as JSON, whose parser then explains it better.
	if strings.Contains(d.text, `":`) {
		return jsonFault
	}
	return yamlFault
}

func (d *document) parseYAML() *Error {
	if root := d.parseLongList(); root != nil {
		d.roots = []*Node{root}
		return nil
	}
	decoder := yaml.NewDecoder(strings.NewReader(d.text))
	for {
		var parsed yaml.Node
		err := decoder.Decode(&parsed)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return d.syntaxError(err)
		}
		c := converter{doc: d}
		root := c.convert(parsed.Content[0], 0)
		if c.fault != nil {
			return c.fault
		}
		if !root.null {
			d.roots = append(d.roots, root)
		}
	}
}
