// Package fields finds images in any YAML or JSON, by the shapes of values and the names of keys.
package fields

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Finder searches documents. It is safe for concurrent use.
type Finder struct {
	rules []*rule
	// Object is shown each document and each Kubernetes object first. What it takes is not searched.
	Object func(*source.File, *yamldoc.Node, *source.Found) bool
}

// step is one level of the path to a value.
type step struct {
	name   string
	parent *yamldoc.Node // the map that has the key
}

type walker struct {
	*Finder
	file *source.File
	out  *source.Found

	path    []step
	object  *source.Object
	nesting int // of documents within strings
	// loose marks annotations and schemas, where an image is only ever likely.
	loose bool
	// done holds the values that are dealt with; parts, those that another value takes in as a parameter or prefix.
	done, parts map[*yamldoc.Node]bool
	guesses     map[*source.Finding]*yamldoc.Node
	keys        map[string]key
}

// Search adds the images in some documents of a file to out.
func (f *Finder) Search(file *source.File, roots []*yamldoc.Node, out *source.Found) {
	w := &walker{
		Finder: f, file: file, out: out, keys: map[string]key{}, guesses: map[*source.Finding]*yamldoc.Node{},
		done: map[*yamldoc.Node]bool{}, parts: map[*yamldoc.Node]bool{},
	}
	for _, root := range roots {
		if root.Kind == yamldoc.Scalar {
			w.text(entry{piece: piece{text: root.Value, node: root}})
		} else {
			w.document(root)
		}
	}
	out.Findings = slices.DeleteFunc(out.Findings, func(f *source.Finding) bool { return w.parts[w.guesses[f]] })
}

func (w *walker) key(name string) key {
	k, known := w.keys[name]
	if !known {
		k = readKey(name)
		w.keys[name] = k
	}
	return k
}

// above returns the name of the key that is n levels above the current value, or "".
func (w *walker) above(n int) string {
	if n > len(w.path) {
		return ""
	}
	return w.path[len(w.path)-n].name
}

func (w *walker) document(root *yamldoc.Node) {
	if root.Kind == yamldoc.Map {
		w.enter(root)
		return
	}
	// A file that is one list may be a list of images.
	if w.nesting == 0 && !slices.ContainsFunc(root.Items(), func(n *yamldoc.Node) bool { return !LooksLikeImage(n.Value) }) {
		w.below(step{name: "images"}, root)
		return
	}
	w.walk(root)
}

func (w *walker) below(s step, n *yamldoc.Node) {
	w.path = append(w.path, s)
	w.walk(n)
	w.path = w.path[:len(w.path)-1]
}

func (w *walker) walk(n *yamldoc.Node) {
	switch {
	case w.done[n]:
	case n.Kind == yamldoc.List:
		w.list(n)
	case isObject(n) || w.above(1) == "items" && n.Get("metadata") != nil:
		w.enter(n)
	case n.Kind == yamldoc.Map:
		w.mapping(n)
	}
}

func isObject(n *yamldoc.Node) bool {
	return n.Text("kind") != "" && n.Text("apiVersion") != "" && (n.Get("metadata") != nil || n.Get("spec") != nil || n.Get("items") != nil)
}

// enter starts on a document or an object.
func (w *walker) enter(n *yamldoc.Node) {
	if w.Object != nil && w.Object(w.file, n, w.out) {
		return
	}
	outer, first := w.object, len(w.out.Findings)
	if n.Text("kind") != "" || n.Get("metadata") != nil {
		w.object = &source.Object{File: w.file, Node: n}
		if w.nesting == 0 && !strings.HasSuffix(n.Text("kind"), "List") {
			w.out.Objects = append(w.out.Objects, w.object)
		}
		w.done[n.Get("status")] = true // what was observed, not what is asked for
		w.markTriggered(n)
		w.encoded(n)
	}
	matched := w.applyRules(n)
	if !w.done[n] {
		w.mapping(n)
	}
	w.warnByRules(matched, n, w.out.Findings[first:])
	w.object = outer
}

var (
	// Keys that hold copies, samples and selectors.
	unread = set(`<< managedFields ownerReferences kubectl.kubernetes.io/last-applied-configuration kapp.k14s.io/original
		alm-examples _example labels matchLabels matchExpressions nodeSelector tolerations taints affinity
		lastTriggeredImage specDescriptors statusDescriptors olm.properties operatorframework.io/properties`)
	// Keys whose text is for people. A map under one is a component that happens to have that name.
	prose = set("example examples description longDescription displayName message summary help comment icon")
)

func (w *walker) mapping(m *yamldoc.Node) {
	if w.known(m) {
		return
	}
	var scope []entry
	for name, value := range m.Entries() {
		if value.Kind == yamldoc.Scalar && !unread[name.Value] && !prose[name.Value] && !w.done[value] {
			scope = append(scope, w.entry(name.Value, whole(value), "field"))
		}
	}
	w.scope(scope, m)
	for name, value := range m.Entries() {
		s := step{name.Value, m}
		switch {
		case value.Kind == yamldoc.Scalar || unread[s.name]:
		case s.name == "openAPIV3Schema":
			w.loosely(func() { w.schema("", value) })
		case s.name == "annotations":
			w.loosely(func() { w.below(s, value) })
		case isTemplate(value) && w.key(s.name).role == imageRole:
			w.unresolved(piece{text: "{{ … }}", node: value})
		default:
			w.below(s, value)
		}
	}
}

// isTemplate recognises an unquoted {{ x }}, which YAML reads as a map within a map.
func isTemplate(n *yamldoc.Node) bool {
	for name := range n.Entries() {
		return name.Kind == yamldoc.Map
	}
	return false
}

func (w *walker) loosely(search func()) {
	was := w.loose
	w.loose = true
	search()
	w.loose = was
}

// schema searches only the defaults of a CRD's schema, which the API server fills in.
func (w *walker) schema(name string, n *yamldoc.Node) {
	var scope []entry
	for property, schema := range n.Get("properties").Entries() {
		if value := schema.Get("default"); value.Is(yamldoc.Scalar) {
			scope = append(scope, w.entry(property.Value, whole(value), "schema-default"))
		} else if value != nil {
			w.below(step{name: property.Value}, value)
		}
		w.schema(property.Value, schema)
	}
	if items := n.Get("items"); items != nil {
		w.schema(name, items)
	}
	w.path = append(w.path, step{name: name})
	w.scope(scope, nil)
	w.path = w.path[:len(w.path)-1]
}

// list reads a list's items together, since a flag may be followed by its value and one variable may hold another's tag.
func (w *walker) list(l *yamldoc.Node) {
	var scope []entry
	var flag string
	for _, item := range l.Items() {
		if item.Kind == yamldoc.Scalar && !w.done[item] {
			var e entry
			e, flag = w.argument(whole(item), flag)
			scope = append(scope, e)
		} else if name, value := namedValue(item); value.Is(yamldoc.Scalar) && !w.done[value] {
			rule := "parameter"
			if strings.Contains(strings.ToLower(w.above(1)), "env") {
				rule = "env"
			}
			scope, w.done[value] = append(scope, w.entry(name, whole(value), rule)), true
			w.done[item.Get("name")] = true
		} else if value != nil && value.Kind != yamldoc.Scalar {
			w.below(step{name, item}, value)
			w.done[value] = true
		}
	}
	w.scope(scope, nil)
	for _, item := range l.Items() {
		w.walk(item)
	}
}

// namedValue reads a variable, a parameter or a JSON patch.
func namedValue(item *yamldoc.Node) (string, *yamldoc.Node) {
	name := cmp.Or(item.Text("name"), item.Text("key"))
	if target := item.Text("path"); item.Get("op") != nil {
		name = target[strings.LastIndexByte(target, '/')+1:]
	}
	if name == "" {
		return "", nil
	}
	return name, cmp.Or(item.Get("value"), item.Get("default"))
}

// found describes a finding that is about to be recorded.
type found struct {
	*reference
	at           piece
	rule, detail string
	certain      bool
	pod          *source.Pod
}

// add records a finding, or returns why its text is no reference.
func (w *walker) add(f found) (*source.Finding, error) {
	spelling := spell(f.pieces)
	r, err := ref.Parse(spelling)
	if err != nil {
		return nil, err
	}
	f.file = w.file
	finding := &source.Finding{
		Ref: r, Spelling: spelling, Origin: w.file.Origin(f.at.line(), f.rule, f.detail), Likely: !f.certain || w.loose,
		Place: f.reference, Node: f.at.node, Object: w.object, Pod: f.pod,
	}
	w.out.Add(finding)
	return finding, nil
}

func (w *walker) warn(at piece, format string, args ...any) {
	level := source.Warning
	if w.loose {
		level = source.Detail
	}
	w.out.Notef(level, "%s: "+format, append([]any{w.file.At(at.line())}, args...)...)
}

func (w *walker) unresolved(p piece) {
	w.warn(p, "the image %q is a placeholder, so it is not listed\n  hint: scan the file with its values filled in, or add the image with --image", p.text)
}
