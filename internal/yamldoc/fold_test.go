package yamldoc

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/text"
)

func TestFoldedNodesCanBeReadAndEdited(t *testing.T) {
	const before = "first: 1\n---\npod: &p {image: old}\ncopy: *p\nlist: [a]\n"
	roots, _ := Parse(before)
	root := roots[1]
	pod := root.Get("pod")
	image := pod.Get("image")
	list := root.Get("list")
	root.Fold()
	if image.Line() != 3 || root.doc.unfolded != nil {
		t.Errorf("got line %d, and %d nodes parsed again", image.Line(), len(root.doc.unfolded))
	}

	var e Editor
	e.Set(image, "new")
	e.Put(pod, "x", "name")
	e.Append(list, "b")
	edits, err := e.Edits()
	after, _ := text.Apply(before, edits)
	if want := "first: 1\n---\npod: &p {name: x, image: new}\ncopy: *p\nlist: [a, b]\n"; after != want || err != nil {
		t.Errorf("got %q, %v; want %q", after, err, want)
	}
	if got := root.Text("copy", "image"); got != "old" {
		t.Errorf("the alias gives %q", got)
	}
}

func TestRefolderKeepsOneDocumentOpen(t *testing.T) {
	roots, _ := Parse("a: 1\n---\na: 2\n")
	var refolder Refolder
	for _, root := range roots {
		root.Fold()
		refolder.MoveTo(root)
		root.Text("a")
	}
	if roots[0].doc.unfolded != nil || roots[1].doc.unfolded == nil {
		t.Error("want only the last document open")
	}
	refolder.End()
	if roots[1].doc.unfolded != nil || roots[1].Text("a") != "2" {
		t.Error("want the last document folded, and as it was")
	}
}

func TestPartsKeepTheirLinesAndEndAtAFault(t *testing.T) {
	const count = 8
	long := "---\na: " + strings.Repeat("x", pieceSize/2) + "\n"
	var lines []int
	var fault *Error
	for roots, err := range ParseInParts(strings.Repeat(long, count) + "---\na: b: c\n") {
		fault, _ = errors.AsType[*Error](err)
		for _, root := range roots {
			lines = append(lines, root.Line())
		}
	}
	if len(lines) == 0 || lines[len(lines)-1] != 2*len(lines) || fault == nil || fault.Line != 2*count+2 {
		t.Errorf("got %d documents, and the fault %v", len(lines), fault)
	}
}

func TestLongListReadsAsItDoesWhole(t *testing.T) {
	items := strings.Repeat("- name: é\n  text: |+\n    "+strings.Repeat("x", 900)+"\n\n# note\n", pieceSize/400)
	indented := "  " + strings.ReplaceAll(items, "\n", "\n  ") + "\n"
	for name, c := range map[string]struct {
		text     string
		inPieces bool
	}{
		"as kubectl prints it": {"apiVersion: v1\nitems:\n" + items + "kind: List\n", true},
		"indented":             {"---\nitems:\n" + indented + "kind: List", true},
		"with CRLF":            {strings.ReplaceAll("items:\n"+items+"kind: List\n", "\n", "\r\n"), true},
		"with an alias":        {"items:\n- &a {b: c}\n" + items + "- *a\n", false},
		"within a string":      {"a: \"\nitems:\n" + items + "b\"\n", false},
		"with a long string":   {"items:\n- \"\n" + items + "  b\"\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			d := &document{text: c.text}
			if got := d.parseLongList() != nil; got != c.inPieces {
				t.Errorf("parsed in pieces: %t", got)
			}
			roots, err := Parse(c.text)
			if err != nil {
				t.Fatal(err)
			}
			var whole yaml.Node
			if err := yaml.Unmarshal([]byte(c.text), &whole); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(describe(roots[0]), describe(fromYAML(whole.Content[0]))) {
				t.Error("the nodes differ")
			}
		})
	}
}

// describe returns the kind, place and value of each node.
func describe(root *Node) []string {
	var all []string
	for _, n := range root.appendNodes(nil) {
		all = append(all, fmt.Sprint(n.Kind, n.line, n.column, n.Value))
	}
	return all
}

func TestAddingBothItemsAndKeysIsAnError(t *testing.T) {
	for name, change := range map[string]func(*Editor, *Node){
		"a key after an item":  func(e *Editor, n *Node) { e.Append(n, "x", "a"); e.Put(n, "y", "a", "b") },
		"an item after a key":  func(e *Editor, n *Node) { e.Put(n, "y", "a", "b"); e.Append(n, "x", "a") },
		"a key below a scalar": func(e *Editor, n *Node) { e.Put(n, "y", "a"); e.Put(n, "x", "a", "b", "c") },
	} {
		for _, before := range []string{"a:\n", "z: 1\n"} {
			if got, err := edit(before, change); err == nil || !strings.Contains(err.Error(), "line 1: expected a") {
				t.Errorf("%s in %q: got %q, %v", name, before, got, err)
			}
		}
	}
}
