package helm

// This file writes the values that move a chart's images into the layers of an installer.

import (
	"context"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// layers are a release's, the weakest first.
type layers []layer

// withHome lets a chart of the user's own take new values in its values.yaml, where the installer cannot.
func withHome(all layers, chart *loadedChart) layers {
	if all.home() >= 0 || chart.valuesFile == nil {
		return all
	}
	own := File(chart.valuesFile)
	own.add = func(more map[string]any, edits *source.Edits) {
		if root := first(edits.Documents(own.file)); root.Is(yamldoc.Map) {
			putAll(edits.YAML(own.file), root, nil, more)
		} else {
			edits.Splice(own.file, text.Edit{End: len(own.text), Text: appendYAML(own.text, more)})
		}
	}
	tree, _ := own.parseAlone(chart) // the chart has loaded
	return append(layers{{own, tree}}, all...)
}

// chooseOwnValues is for a chart that only lies in a checkout which installers read. If one of them installs it in
// a way that the scan cannot see, it would give it no further file of values. So a rewrite edits the chart's own.
func (r *release) chooseOwnValues(out *source.Found) {
	isInstalledFrom := slices.ContainsFunc(r.env.SoFar.Links, func(link source.Link) bool { return link.IsOwn })
	if !isInstalledFrom || r.input.Given || !IsChart(r.input) || len(r.values.all) > 0 {
		return
	}
	if absent := r.input.Child("values.yaml"); !source.Exists(absent.Path) {
		create := func(more map[string]any, edits *source.Edits) {
			edits.Created = append(edits.Created, source.Created{Input: absent, Text: appendYAML("", more)})
		}
		r.values.layers = layers{{Values: Values{file: &source.File{Input: absent}, add: create}}}
		return
	}
	l := &folderLoader{env: r.env, tree: install.Around(r.env, r.input), out: out}
	r.valuesFile = l.ownFile(r.input, "values.yaml")
	r.values.layers = withHome(nil, r.loadedChart)
}

// home returns the index of the layer that takes new values, or -1.
func (all layers) home() int {
	for i, l := range slices.Backward(all) {
		if l.add != nil && l.file.Editable() {
			return i
		}
	}
	return -1
}

// placeOf returns the layer and the node in which a value is to be changed. The node is nil if the value is to be
// added to the home layer. It reports false if nothing can change the value.
func (all layers) placeOf(at valuePath, edits *source.Edits) (*layer, *yamldoc.Node, bool) {
	home := all.home()
	for i, l := range slices.Backward(all) {
		value, isThere := lookUp(l.tree, at)
		if !isThere {
			continue
		}
		// A blank that other releases share may mean something else to their charts.
		isBlank := value == nil || value == ""
		if node := l.editableNode(at, value, edits); node != nil && (i >= home || !isBlank) {
			return &l, node, true
		}
		return nil, nil, i < home
	}
	return nil, nil, home >= 0
}

// editableNode returns the node that spells a value as it is, or nil.
func (l layer) editableNode(at valuePath, value any, edits *source.Edits) *yamldoc.Node {
	if l.file == nil || !l.file.Editable() {
		return nil
	}
	node := l.nodeAt(yamldoc.Path(at), edits)
	text, isText := value.(string)
	if !node.Is(yamldoc.Scalar) || isText && node.Value != text {
		return nil
	}
	return node
}

// write records the edits for the settings that a solver has kept.
func (all layers) write(s *solver, edits *source.Edits) {
	more := map[string]any{}
	written := map[string]bool{}
	for _, set := range slices.Backward(s.kept) {
		if written[set.path.String()] {
			continue
		}
		written[set.path.String()] = true
		if l, node, _ := all.placeOf(set.path, edits); node != nil {
			edits.YAML(l.file).Set(node, set.value)
			continue
		}
		keys := set.path.beforeList()
		more = with(more, setting{keys, valueAt(s.overrides, keys)})
	}
	if len(more) > 0 {
		all[all.home()].add(more, edits)
	}
}

// putAll adds a tree of values to the map at some keys below a node.
func putAll(editor *yamldoc.Editor, node *yamldoc.Node, keys []string, tree map[string]any) {
	for _, key := range slices.Sorted(maps.Keys(tree)) {
		below := append(slices.Clone(keys), key)
		if subtree, isMap := tree[key].(map[string]any); isMap {
			putAll(editor, node, below, subtree)
		} else {
			editor.Put(node, tree[key], below...)
		}
	}
}

// appendYAML adds values to a text that has none, or is a template.
func appendYAML(text string, more map[string]any) string {
	data, _ := yaml.Marshal(more) // they were read from YAML
	if strings.TrimSpace(text) == "" {
		return string(data)
	}
	return strings.TrimRight(text, "\n") + "\n" + string(data)
}

// repointInstaller is Repoint for an Install. What no value moves goes to the post-renderer, if there can be one.
func (r *release) repointInstaller(ctx context.Context, s *solver, edits *source.Edits) error {
	r.values.layers.write(s, edits)
	canPostRender := r.options().PostRenderer != nil && r.install.Installer.File.Editable()
	var left []*source.Move
	for i, move := range s.wanted {
		switch {
		case move == nil:
		case move.Optional && isWrong(s.current[i].Ref, move):
			r.settle(move, s.current[i].Ref, edits)
		case canPostRender && r.adopted.repeats[move.Finding] != nil && !isContainer(move.Finding):
			// It is dealt with where it first came.
		case move.Optional && !isContainer(move.Finding):
			// A patch would be for an object as it is not yet.
			r.settle(move, s.current[i].Ref, edits)
		case canPostRender && s.current[i].Ref != move.To:
			left = append(left, &source.Move{Finding: s.current[i], To: move.To})
		default:
			r.settle(move, s.current[i].Ref, edits)
		}
	}
	for _, move := range s.implied {
		if finding := s.pulls.leftOf(move); finding != nil && canPostRender {
			finding.Owner = nil // its place is to edit the rendering
			left = append(left, &source.Move{Finding: finding, To: move.To})
		} else {
			r.settle(move, s.pulls.nameAfter(move), edits)
		}
	}
	if len(left) == 0 {
		return nil
	}
	return r.install.PostRenderer.Repoint(ctx, left, s.current, edits)
}

// isContainer reports whether a post-renderer can move a finding by its name alone, wherever it turns up.
func isContainer(finding *source.Finding) bool {
	return finding.Pod != nil && finding.Pod.Object != nil && !finding.Likely
}
