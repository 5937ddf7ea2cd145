package kustomize

// This file takes an edit of the build's output back to the files that went into it. Where no file of the user's has
// the value, or another build needs it to be otherwise, it adds a patch.

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// changedObject is an object of the output, and what it is to become.
type changedObject struct {
	index       int // among the build's objects
	wanted      *yamldoc.Node
	differences []yamldoc.Difference
}

// writeBack is the source.File.Encode of an object.
func (m *mover) writeBack(o *object, edited string) error {
	if feature, isFeature := helm.FeatureOf(source.NewObject(o.file, yamldoc.First(o.file.Text))); isFeature {
		m.edits.Gapf(record.GapNotRepointed, o.file.Origin(0, "", ""),
			"no patch reaches the %s while that feature is off", feature).
			WithFix("if you switch that feature on, rewrite again with it on; then accept this gap")
		return nil
	}
	changed := changedObject{index: slices.Index(m.built.objects, o), wanted: yamldoc.First(edited)}
	changed.differences = yamldoc.Differences(yamldoc.First(o.file.Text), changed.wanted)
	definitions, err := m.definitionsOf(o)
	if err != nil {
		return err
	}
	written := yamldoc.First(o.written)
	for _, difference := range changed.differences {
		if difference.Old == nil {
			m.add(difference, written, definitions)
		} else if !m.replace(difference, written.At(difference.Path), definitions) {
			m.replaceFile(difference, written)
		}
	}
	if len(m.changed) == 0 {
		m.edits.Later(m.patchWhatIsLeft)
	}
	m.changed = append(m.changed, changed)
	return nil
}

// definition is a document of the user's that went into an object.
type definition struct {
	file *source.File
	root *yamldoc.Node
	// current is root with the edits that other builds have made.
	current *yamldoc.Node
	isPatch bool
}

// definitionsOf returns an object's patches, the last first, and then the document that defines it.
func (m *mover) definitionsOf(o *object) ([]definition, error) {
	if o.origin == nil {
		return nil, nil
	}
	written := yamldoc.First(o.written)
	kind := written.Text("kind")
	name := written.Text("metadata", "name")
	var definitions []definition
	// Kustomize reads a kustomization's patches after its resources.
	files := m.built.files[slices.Index(m.built.files, o.origin)+1:]
	for _, file := range append([]*source.File{o.origin}, m.withoutResources(files)...) {
		at := indexOfDefinition(m.edits.Documents(file), kind, name)
		if at < 0 || !file.Editable() {
			continue
		}
		edited, err := m.edits.Text(file)
		if err != nil {
			return nil, err
		}
		current, _ := (&source.File{Text: edited}).Documents()
		definitions = append(definitions, definition{file, m.edits.Documents(file)[at], current[at], file != o.origin})
	}
	slices.Reverse(definitions)
	return definitions, nil
}

func (m *mover) withoutResources(files []*source.File) []*source.File {
	return slices.DeleteFunc(slices.Clone(files), func(file *source.File) bool {
		return file.Binary || slices.ContainsFunc(m.built.objects, func(o *object) bool { return o.origin == file })
	})
}

// replace edits the first definition that has the value. written is that value before variables are filled in.
func (m *mover) replace(difference yamldoc.Difference, written *yamldoc.Node, definitions []definition) bool {
	for _, d := range definitions {
		node := d.root.At(difference.Path)
		if node == nil || written == nil || node.Value != written.Value {
			continue
		}
		if isUntouched := len(yamldoc.Differences(node, d.current.At(difference.Path))) == 0; isUntouched {
			m.edits.YAML(d.file).Set(node, m.newValue(difference, written))
		}
		return true
	}
	return false
}

// add edits the first definition that has a place for the value.
func (m *mover) add(difference yamldoc.Difference, before *yamldoc.Node, definitions []definition) {
	parent := difference.Path[:len(difference.Path)-1]
	for _, d := range definitions {
		if !d.isAlikeAt(parent, before) {
			continue
		}
		if d.current.At(difference.Path) == nil {
			m.edits.YAML(d.file).Add(d.root, difference.Path, m.newValue(difference, nil))
		}
		return
	}
}

// isAlikeAt reports whether a path means the same place in a definition as in the object. That holds if each list on
// the way has as many items. A patch takes only a further item of its own list, and a new key goes to the original.
func (d definition) isAlikeAt(path yamldoc.Path, object *yamldoc.Node) bool {
	for end := range len(path) + 1 {
		if len(d.root.At(path[:end]).Items()) != len(object.At(path[:end]).Items()) {
			return false
		}
	}
	return !d.isPatch || object.At(path).Is(yamldoc.List)
}

// replaceFile is for a value that is a whole file, which a generator has put in a ConfigMap or a Secret.
// object is that one before variables are filled in.
func (m *mover) replaceFile(difference yamldoc.Difference, object *yamldoc.Node) {
	before := object.At(difference.Path).Text()
	after := install.WithVariables(before, difference.Old.Value, difference.New.Value)
	if object.Text("kind") == "Secret" {
		before, _ = source.FromBase64(before) // Kustomize has encoded it
		after, _ = source.FromBase64(after)
	}
	for _, file := range m.built.files {
		if file.Text != before || before == "" {
			continue
		}
		if current, err := m.edits.Text(file); err == nil && current == before {
			m.edits.Splice(file, text.Edit{End: len(before), Text: after})
		}
	}
}
