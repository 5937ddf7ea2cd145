package fields

// This file searches documents and encoded text that a string holds.

import (
	"cmp"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/airgap-tools/airgap/internal/yamldoc"
)

// maxNesting bounds documents within strings within documents. Real ones reach three.
const maxNesting = 8

// searchNested searches a value as YAML or JSON, and reports whether it is that.
func (w *walker) searchNested(e entry) bool {
	if !mayBeDocument(e) {
		return false
	}
	if w.nesting == maxNesting {
		w.failNestedTooDeep(e.piece)
		return true
	}
	roots, err := e.node.Nested()
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok && fault.Limit {
		w.failNestedBeyondLimit(e.piece, err)
		return true
	}
	if err != nil || len(roots) == 0 {
		return false
	}
	if slices.ContainsFunc(roots, isProse) {
		return false
	}
	// In a ConfigMap, images.yaml says what the key "images" would.
	name := strings.TrimSuffix(e.name, ".json")
	name = strings.TrimSuffix(name, ".yaml")
	w.nesting++
	w.push(step{name: name})
	for _, root := range roots {
		w.searchDocument(root)
	}
	w.pop()
	w.nesting--
	return true
}

// mayBeDocument reports whether an entry is all of a string, and has the punctuation of a document.
func mayBeDocument(e entry) bool {
	if e.kind == fileEntry || e.text != strings.TrimSpace(e.node.Value) {
		return false
	}
	startsAsJSON := strings.IndexAny(e.text, "{[") == 0
	return startsAsJSON || strings.Contains(e.text, "\n") || strings.Contains(e.text, ": ")
}

// isProse recognises scripts and sentences, which often parse as YAML by accident.
func isProse(root *yamldoc.Node) bool {
	for name := range root.Entries() {
		if strings.ContainsAny(name.Value, " =") {
			return true
		}
	}
	return root.Kind == yamldoc.Scalar
}

// searchBase64 searches a Secret's data and a ConfigMap's binaryData, which may be whole configuration files.
func (w *walker) searchBase64(object *yamldoc.Node) {
	data := object.Get("binaryData")
	if isOpaqueSecret(object) {
		data = object.Get("data")
	}
	var entries []entry
	for name, value := range data.Entries() {
		if w.done[value] {
			continue
		}
		w.done[value] = true
		plain, err := base64.StdEncoding.DecodeString(strings.TrimSpace(value.Value))
		if err != nil || !utf8.Valid(plain) {
			continue
		}
		decoded := value.Decoded(string(plain), encodeBase64)
		entries = append(entries, w.newEntry(name.Value, wholeValue(decoded), base64Entry))
	}
	w.searchScope(entries, nil)
}

// isOpaqueSecret tells a Secret of any content from the typed ones, which hold keys and logins.
func isOpaqueSecret(object *yamldoc.Node) bool {
	return object.Text("kind") == "Secret" && cmp.Or(object.Text("type"), "Opaque") == "Opaque"
}

func encodeBase64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
