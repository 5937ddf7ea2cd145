package nodeconf

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/yamldoc"
)

// yamlSetting is a value for a path of keys in a YAML file. Write one as yamlKey("a", "b").to(value).
type yamlSetting struct {
	path  []string
	value any
}

func yamlKey(path ...string) yamlSetting { return yamlSetting{path: path} }

func (s yamlSetting) to(value any) yamlSetting { return yamlSetting{path: s.path, value: value} }

// editYAML returns a YAML file with the settings made, and everything else as it is.
func (p *planner) editYAML(name string, settings []yamlSetting) (File, error) {
	const fix = "write the file as plain YAML maps, or remove it"
	path := p.node.Path(name)
	before, exists, err := p.node.Read(name)
	if err != nil {
		return File{}, runtimes.FileError(path, err, fix)
	}
	content := before
	if !exists {
		content = heading
	}
	for _, setting := range settings {
		content, err = setting.applyTo(content)
		if err != nil {
			return File{}, runtimes.FileError(path, err, fix)
		}
	}
	file := File{Path: path, Text: content}
	if content != before {
		file.Action = Restart // k3s and RKE2 read their files only when they start
	}
	return file, nil
}

func (s yamlSetting) applyTo(content string) (string, error) {
	documents, err := yamldoc.Parse(content)
	if err != nil {
		return "", err
	}
	if len(documents) == 0 {
		return s.appendAsDocument(content)
	}
	root := documents[0]
	if s.holdsIn(root) {
		return content, nil
	}
	var editor yamldoc.Editor
	s.edit(&editor, root)
	edits, err := editor.Edits()
	if err != nil {
		return "", err
	}
	return text.Apply(content, edits)
}

// appendAsDocument adds the setting to a text that has at most comments.
func (s yamlSetting) appendAsDocument(comments string) (string, error) {
	document := s.value
	for _, key := range slices.Backward(s.path) {
		document = map[string]any{key: document}
	}
	var out strings.Builder
	out.WriteString(comments)
	if comments != "" && !strings.HasSuffix(comments, "\n") {
		out.WriteString("\n")
	}
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(document); err != nil {
		return "", err
	}
	if err := encoder.Close(); err != nil {
		return "", err
	}
	return out.String(), nil
}

// holdsIn reports whether the document has the value already.
func (s yamlSetting) holdsIn(root *yamldoc.Node) bool {
	node := root.Get(s.path...)
	if node == nil {
		return false
	}
	var current any
	if err := node.Decode(&current); err != nil {
		return false
	}
	// As text, a decoded []any can equal a []string.
	return fmt.Sprint(current) == fmt.Sprint(s.value)
}

func (s yamlSetting) edit(editor *yamldoc.Editor, root *yamldoc.Node) {
	oldItems := root.Get(s.path...).Items()
	newItems, _ := s.value.([]string)
	if len(oldItems) == 0 || len(oldItems) > len(newItems) {
		editor.Put(root, s.value, s.path...)
		return
	}
	// Item by item, the list keeps its style.
	for i, item := range newItems {
		if i < len(oldItems) {
			editor.Set(oldItems[i], item)
		} else {
			editor.Append(root, item, s.path...)
		}
	}
}
