package project

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/hint"
)

// fileKeys are those of an entry of files, sorted.
var fileKeys = []string{"name", "sha256", "source"}

// reader turns a file's mapping into settings. It goes on past a mistake, so that one run shows them all.
type reader struct {
	file     string
	mistakes []error
}

func (r *reader) fail(at *yaml.Node, err error) {
	r.mistakes = append(r.mistakes, fmt.Errorf("%s:%d: %w", r.file, at.Line, err))
}

func (r *reader) settings(root *yaml.Node) []Setting {
	var settings []Setting
	for keyNode, value := range r.knownEntries(root, slices.Sorted(maps.Keys(keys))) {
		name := keyNode.Value
		var values []string
		for _, item := range r.items(name, value) {
			values = append(values, r.flagValue(name, item))
		}
		if len(values) > 0 {
			settings = append(settings, Setting{Key: name, Flag: keys[name].flag, Values: values, Line: keyNode.Line})
		}
	}
	return settings
}

// knownEntries yields the keys and values of a mapping. A key that is not known, or is repeated, is a mistake.
func (r *reader) knownEntries(mapping *yaml.Node, known []string) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		seen := map[string]bool{}
		for pair := range slices.Chunk(mapping.Content, 2) {
			key := pair[0]
			if !slices.Contains(known, key.Value) {
				r.fail(key, hint.Errorf("unknown key %q", key.Value).WithFix("%s", suggestKey(key.Value, known)))
				continue
			}
			if seen[key.Value] {
				r.fail(key, hint.Errorf("%s is given twice", key.Value).WithFix("join the two"))
				continue
			}
			seen[key.Value] = true
			if !yield(key, followAlias(pair[1])) {
				return
			}
		}
	}
}

func followAlias(node *yaml.Node) *yaml.Node { return cmp.Or(node.Alias, node) }

// items returns a node for each value that a key gives its flag.
func (r *reader) items(name string, node *yaml.Node) []*yaml.Node {
	shape := keys[name].shape
	takesSeveral := shape != single && shape != boolean
	switch {
	case isNull(node):
		return nil
	case node.Kind == yaml.MappingNode && shape == pairs:
		return r.pairItems(name, node)
	case node.Kind == yaml.SequenceNode && takesSeveral:
		var items []*yaml.Node
		for _, item := range node.Content {
			items = append(items, followAlias(item))
		}
		return items
	}
	return []*yaml.Node{node}
}

// pairItems returns the entries of a mapping as if they had been written KEY=VALUE.
func (r *reader) pairItems(name string, mapping *yaml.Node) []*yaml.Node {
	var items []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0]
		value := followAlias(pair[1])
		if value.Kind != yaml.ScalarNode {
			r.fail(value, fmt.Errorf("%s takes one value for each key", name))
		}
		items = append(items, &yaml.Node{Kind: yaml.ScalarNode, Value: key.Value + "=" + value.Value, Line: value.Line})
	}
	return items
}

// flagValue returns an item as it would be given on the command line.
func (r *reader) flagValue(name string, item *yaml.Node) string {
	key := keys[name]
	if key.shape == files && item.Kind == yaml.MappingNode {
		source, options := r.fileEntry(item)
		return r.locate(key, source) + options
	}
	value := r.scalar(name, item)
	if value == "" {
		return ""
	}
	if key.shape == boolean {
		return r.boolean(name, item)
	}
	if key.check != nil {
		if err := key.check(value); err != nil {
			r.fail(item, err)
		}
	}
	return r.locate(key, value)
}

func (r *reader) locate(key key, value string) string {
	if key.locate == nil || value == "" {
		return value
	}
	return key.locate(filepath.Dir(r.file), value)
}

// scalar returns a value as it is written, so that the version 1.30 does not become 1.3. It is "" for a mistake.
func (r *reader) scalar(name string, node *yaml.Node) string {
	isEmpty := node.Value == "" || isNull(node)
	if node.Kind != yaml.ScalarNode || isEmpty {
		r.fail(node, hint.Errorf("%s needs a plain value here", name).
			WithFix("put quotes around one that has a colon and a space"))
		return ""
	}
	return node.Value
}

func (r *reader) boolean(name string, node *yaml.Node) string {
	var on bool
	if err := node.Decode(&on); err != nil {
		r.fail(node, fmt.Errorf("%s is true or false, not %q", name, node.Value))
	}
	return strconv.FormatBool(on)
}

// fileEntry returns a file's source, and the options that follow the source in --file.
func (r *reader) fileEntry(mapping *yaml.Node) (source, options string) {
	fields := map[string]string{}
	for key, value := range r.knownEntries(mapping, fileKeys) {
		fields[key.Value] = r.scalar(key.Value, value)
	}
	source, hasSource := fields["source"]
	if !hasSource {
		r.fail(mapping, hint.Errorf("a file needs a source").WithFix("add source: with a path or a URL"))
	}
	if name := fields["name"]; name != "" {
		options += "#name=" + name
	}
	if sum := fields["sha256"]; sum != "" {
		options += "@sha256:" + strings.TrimPrefix(sum, "sha256:")
	}
	return source, options
}
