package fields

import (
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
)

// entryKind is the way in which a named value is written. Users see it as the rule of a finding.
type entryKind string

const (
	fieldEntry         entryKind = "field"
	envEntry           entryKind = "env"
	flagEntry          entryKind = "flag"
	parameterEntry     entryKind = "parameter"
	itemEntry          entryKind = "item"
	textEntry          entryKind = "text"
	base64Entry        entryKind = "base64"
	schemaDefaultEntry entryKind = "schema-default"
	urlEntry           entryKind = "url"
	// fileEntry is the whole text of a file that is no YAML. It is only ever searched, and is no finding itself.
	fileEntry entryKind = "file"
)

// entry is a named value: a field, a variable, a flag, a parameter, or a setting in some text.
type entry struct {
	piece
	key
	name string
	kind entryKind
}

func (w *walker) newEntry(name string, value piece, kind entryKind) entry {
	return entry{piece: value, key: w.keyOf(name), name: name, kind: kind}
}

// isNamedImage reports whether the entry is one image among several, as PROXY_IMAGE is and IMAGE is not.
func (e *entry) isNamedImage() bool { return e.role == imageRole && e.stem != "" }

// scope is the entries that stand side by side, and so may spell one image between them.
type scope struct {
	*walker
	entries []entry
	// mapNode is the map that the entries are the fields of. It is nil for a list or a text.
	mapNode *yamldoc.Node
	// underImage is set in a map or list under a key such as "image" or "images".
	underImage bool
}

// searchScope finds the images among some entries, and in the text of those that are more than a word.
func (w *walker) searchScope(entries []entry, mapNode *yamldoc.Node) {
	if len(entries) == 0 {
		return
	}
	s := &scope{walker: w, entries: entries, mapNode: mapNode, underImage: w.isUnderImage(mapNode)}
	for i, e := range entries {
		if e.text == "" {
			continue
		}
		if isSingleValue := s.readEntry(i); !isSingleValue {
			w.searchText(e)
		}
	}
}

func (w *walker) isUnderImage(mapNode *yamldoc.Node) bool {
	parent := w.keyOf(w.parentName())
	if parent.role == imageRole {
		return true
	}
	grandparent := w.keyOf(w.grandparentName())
	if grandparent.role != imageRole {
		return false
	}
	// Each map in "images" is one image. Below a single "image", only a plain list still belongs to it.
	isPlainList := mapNode == nil && parent.role == noRole
	return grandparent.plural || isPlainList
}

// readEntry records the image that entry i starts, if any. It reports false for text, which it leaves unread.
func (s *scope) readEntry(i int) (isSingleValue bool) {
	if s.entries[i].pattern || !s.deservesLook(&s.entries[i]) {
		return true
	}
	c := s.newCandidate(i)
	// Several lines under such a key are a file of settings, which may name an image.
	if c.isNamedSecret() && !strings.Contains(c.text, "\n") {
		return true
	}
	if c.severalWords && !c.isTemplatedImage() {
		return false
	}
	classifyValue(c)
	return true
}

// deservesLook is a quick test that spares most values the rules: either the key or the punctuation must suggest
// an image.
func (s *scope) deservesLook(e *entry) bool {
	keySuggests := e.mentionsImage || e.role == repositoryRole
	return s.underImage || keySuggests || strings.ContainsAny(e.text, ":@=/\n")
}

// inData reports whether the entries are a ConfigMap's data, which are variables rather than the fields of one thing.
func (s *scope) inData() bool { return s.parentName() == "data" }

// These bound how many entries apart the parts of one image may be.
const (
	reachInList = 40
	reachInText = 4
)

// nearest returns the closest other entry that matches, or nil. Of two that are as close, the later one wins.
func (c *candidate) nearest(matches func(*entry) bool) *entry {
	reach := reachInList
	if c.kind == textEntry {
		reach = reachInText
	}
	for distance := 1; distance <= min(reach, len(c.entries)); distance++ {
		if after := c.index + distance; after < len(c.entries) && matches(&c.entries[after]) {
			return &c.entries[after]
		}
		if before := c.index - distance; before >= 0 && matches(&c.entries[before]) {
			return &c.entries[before]
		}
	}
	return nil
}

func (c *candidate) hasNeighbour(matches func(*entry) bool) bool { return c.nearest(matches) != nil }

// companion returns the nearest entry with a value that gives another part of the candidate's own image, or nil.
func (c *candidate) companion(wanted role) *entry {
	return c.nearest(func(e *entry) bool { return e.gives(wanted, c.stem) })
}

func (c *candidate) hasCompanion(wanted role) bool { return c.companion(wanted) != nil }

// gives reports whether the entry has a value for one part of the image with this stem.
func (e *entry) gives(part role, stem string) bool {
	return e.role == part && e.stem == stem && e.text != ""
}

// sharedPart returns a value such as imageTag, which serves every image beside it that has none of its own, or nil.
func (c *candidate) sharedPart(wanted role) *piece {
	// Among variables, a bare TAG may be anyone's, unless the image's name is nothing without it.
	amongFields := c.mapNode != nil && !c.inData()
	bareKeyWillDo := amongFields || c.stem == "" || imageLikelihood(c.text) == bareWord
	found := c.nearest(func(e *entry) bool {
		keyWillDo := bareKeyWillDo || e.qualified
		return keyWillDo && e.gives(wanted, "")
	})
	if found == nil {
		return nil
	}
	return found.asShared()
}

// inherited returns the nearest value at one of the paths in the maps around the scope, or nil.
func (s *scope) inherited(paths []keyPath) *piece {
	// At the top of a chart's values, "global" stands beside the image.
	for _, path := range paths {
		if n := s.mapNode.Get(path...); path[0] == "global" && hasText(n) {
			return wholeValue(n).asShared()
		}
	}
	for _, above := range slices.Backward(s.path) {
		for _, path := range paths {
			if n := above.parent.Get(path...); hasText(n) {
				return wholeValue(n).asShared()
			}
		}
	}
	return nil
}

// hasText reports whether a node is a scalar that is not empty.
func hasText(n *yamldoc.Node) bool { return n.Is(yamldoc.Scalar) && !n.Empty() }

// keyPath leads from a map to a value below it.
type keyPath []string

// keyPaths splits each of its arguments at the dots.
func keyPaths(dotted ...string) []keyPath {
	var paths []keyPath
	for _, path := range dotted {
		paths = append(paths, strings.Split(path, "."))
	}
	return paths
}
