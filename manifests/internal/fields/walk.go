package fields

import (
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// walker is one search of one file.
type walker struct {
	finder *Finder
	file   *source.File
	out    *source.Found

	// path leads from the root to the current value, and object is the Kubernetes object around it, if any.
	path   []step
	object *source.Object
	// nesting counts the documents within strings that the search is in.
	nesting int
	// doubtful is set in annotations and schemas, where an image is only ever likely.
	doubtful bool

	// done holds the values that are dealt with.
	done map[*yamldoc.Node]bool
	// parts holds the values that another value takes in, as a parameter or a prefix.
	parts map[*yamldoc.Node]bool
	// guesses gives the value behind each finding that rests on keys and shapes alone.
	guesses map[*source.Finding]*yamldoc.Node
	// keys remembers what readKey said, since a file repeats its keys many times.
	keys map[string]key
}

// step is one level of the path to a value.
type step struct {
	name string
	// parent is the map that has the key, or nil if no map has.
	parent *yamldoc.Node
}

func newWalker(finder *Finder, file *source.File, out *source.Found) *walker {
	return &walker{
		finder:  finder,
		file:    file,
		out:     out,
		done:    map[*yamldoc.Node]bool{},
		parts:   map[*yamldoc.Node]bool{},
		guesses: map[*source.Finding]*yamldoc.Node{},
		keys:    map[string]key{},
	}
}

func (w *walker) keyOf(name string) key {
	k, known := w.keys[name]
	if !known {
		k = readKey(name)
		w.keys[name] = k
	}
	return k
}

func (w *walker) push(s step) { w.path = append(w.path, s) }
func (w *walker) pop()        { w.path = w.path[:len(w.path)-1] }

// parentName returns the key that the current map or list stands under, or "".
func (w *walker) parentName() string { return w.nameAbove(1) }

// grandparentName returns the key above that, or "".
func (w *walker) grandparentName() string { return w.nameAbove(2) }

func (w *walker) nameAbove(levels int) string {
	if levels > len(w.path) {
		return ""
	}
	return w.path[len(w.path)-levels].name
}

// searchDocument searches a root that is a map or a list.
func (w *walker) searchDocument(root *yamldoc.Node) {
	switch {
	case root.Kind == yamldoc.Map:
		w.searchObject(root)
	case w.nesting == 0 && isListOfImages(root):
		w.searchBelow(step{name: "images"}, root)
	case !w.offer(root):
		w.search(root)
	}
}

func isListOfImages(list *yamldoc.Node) bool {
	for _, item := range list.Items() {
		if !LooksLikeImage(item.Value) {
			return false
		}
	}
	return true
}

func (w *walker) searchBelow(s step, n *yamldoc.Node) {
	if w.keyOf(s.name).pattern {
		return
	}
	w.push(s)
	w.search(n)
	w.pop()
}

// search searches a map or a list. Scalars are read with their neighbours, by searchScope.
func (w *walker) search(n *yamldoc.Node) {
	if w.done[n] {
		return
	}
	switch {
	case n.Kind == yamldoc.List:
		w.searchList(n)
	case source.IsObject(n) || w.isItemOfTypedList(n):
		w.searchObject(n)
	case n.Kind == yamldoc.Map:
		w.searchMap(n)
	}
}

// isItemOfTypedList recognises the objects in a PodList and the like, which the API server gives no kind.
func (w *walker) isItemOfTypedList(n *yamldoc.Node) bool {
	return w.parentName() == "items" && n.Get("metadata") != nil
}

func hasAnyField(m *yamldoc.Node, names ...string) bool {
	for _, name := range names {
		if m.Get(name) != nil {
			return true
		}
	}
	return false
}

// offer shows a node to the formats, and reports whether one has taken all of it.
func (w *walker) offer(n *yamldoc.Node) bool {
	isTaken := w.finder.Object != nil && w.finder.Object(w.file, n, w.out)
	for _, part := range w.out.Taken {
		w.done[part] = true
	}
	w.out.Taken = nil
	return isTaken
}

// searchObject searches a Kubernetes object, or a document's root, which may be one.
func (w *walker) searchObject(n *yamldoc.Node) {
	if w.offer(n) {
		return
	}
	outer := w.object
	firstFinding := len(w.out.Findings)
	if n.Text("kind") != "" || n.Get("metadata") != nil {
		w.enterObject(n)
	}
	matched := w.applyProductRules(n)
	if !w.done[n] {
		w.searchMap(n)
	}
	w.addRunningImages(n, w.out.Findings[firstFinding:])
	w.reportProductGaps(matched, n, w.out.Findings[firstFinding:])
	w.object = outer
}

func (w *walker) enterObject(n *yamldoc.Node) {
	w.object = source.NewObject(w.file, n)
	if w.nesting == 0 && !strings.HasSuffix(n.Text("kind"), "List") {
		w.out.Objects = append(w.out.Objects, w.object)
	}
	// The status is what was observed, not what is asked for.
	w.done[n.Get("status")] = true
	w.skipTriggeredContainers(n)
	w.skipHalves()
	w.searchBase64(n)
}

// skipHalves passes over them only in objects that the scan keeps, since nothing would complete the others.
func (w *walker) skipHalves() {
	if w.finder.Halves == nil || w.nesting > 0 {
		return
	}
	for _, half := range w.finder.Halves(w.object) {
		w.done[half] = true
	}
}

var (
	// Keys that hold copies, samples and selectors.
	skippedKeys = newWordSet(`<< managedFields ownerReferences kubectl.kubernetes.io/last-applied-configuration
		kapp.k14s.io/original alm-examples _example labels matchLabels matchExpressions nodeSelector tolerations taints
		affinity lastTriggeredImage specDescriptors statusDescriptors olm.properties operatorframework.io/properties`)
	// Keys whose text is for people. A map under one is a component that happens to have that name.
	proseKeys = newWordSet("example examples description longDescription displayName message summary help comment icon")
)

func (w *walker) searchMap(m *yamldoc.Node) {
	if w.readDefinedMap(m) {
		return
	}
	w.searchScope(w.scalarFields(m), m)
	for name, value := range m.Entries() {
		if value.Kind != yamldoc.Scalar && !skippedKeys[name.Value] {
			w.searchField(step{name: name.Value, parent: m}, value)
		}
	}
}

// scalarFields returns the scalars of a map that are still to be read.
func (w *walker) scalarFields(m *yamldoc.Node) []entry {
	var entries []entry
	for name, value := range m.Entries() {
		if value.Kind != yamldoc.Scalar || skippedKeys[name.Value] {
			continue
		}
		if !proseKeys[name.Value] && !w.done[value] {
			entries = append(entries, w.newEntry(name.Value, wholeValue(value), fieldEntry))
		}
	}
	return entries
}

// searchField searches a field whose value is a map or a list.
func (w *walker) searchField(field step, value *yamldoc.Node) {
	switch {
	case field.name == "openAPIV3Schema":
		w.withDoubt(func() { w.searchDefaults("", value) })
	case field.name == "annotations":
		w.withDoubt(func() { w.searchBelow(field, value) })
	case isUnquotedTemplate(value) && w.keyOf(field.name).role == imageRole:
		w.gapPlaceholder(piece{node: value}, "{{ … }}")
	default:
		w.searchBelow(field, value)
	}
}

// isUnquotedTemplate recognises {{ x }}, which YAML reads as a map whose first key is a map.
func isUnquotedTemplate(n *yamldoc.Node) bool {
	for name := range n.Entries() {
		return name.Kind == yamldoc.Map
	}
	return false
}

func (w *walker) withDoubt(search func()) {
	outer := w.doubtful
	w.doubtful = true
	search()
	w.doubtful = outer
}

// searchDefaults searches the schema of one property of a CRD. Only its defaults count, which the API server fills in.
func (w *walker) searchDefaults(name string, schema *yamldoc.Node) {
	var entries []entry
	for property, inner := range schema.Get("properties").Entries() {
		value := inner.Get("default")
		if value.Is(yamldoc.Scalar) {
			entries = append(entries, w.newEntry(property.Value, wholeValue(value), schemaDefaultEntry))
		} else if value != nil {
			w.searchBelow(step{name: property.Value}, value)
		} else if k := w.keyOf(property.Value); k.role == tagRole || k.role == versionRole {
			// Each resource gives its own, so a default with no tag does not mean latest.
			entries = append(entries, w.newEntry(property.Value, piece{}, schemaDefaultEntry))
		}
		w.searchDefaults(property.Value, inner)
	}
	if items := schema.Get("items"); items != nil {
		w.searchDefaults(name, items)
	}
	w.push(step{name: name})
	w.searchScope(entries, nil)
	w.pop()
}
