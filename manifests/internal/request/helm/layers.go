package helm

// This file has the forms in which installers give a chart values.

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Values are one layer of a release's values, and the place where they are written. The constructors read their nodes
// at once, so the layer can be handed to another goroutine.
type Values struct {
	// They are YAML, or a --set, or a file of the chart.
	text        string
	setting     string
	parse       func(setting string, into map[string]any) error
	chartFile   string
	mayBeAbsent bool
	// hasCondition is set if the text has left out the conditions of a template.
	hasCondition bool

	// file is nil for values that no file spells. used is their node, unless they are the whole file.
	file   *source.File
	used   *yamldoc.Node
	isFile bool
	// nodeAt returns the node that spells a value, or nil.
	nodeAt func(at yamldoc.Path, edits *source.Edits) *yamldoc.Node
	// add is set for a layer that is the release's own, and can take more values.
	add func(more map[string]any, edits *source.Edits)
}

// Inline returns the values in the map at some keys below a node. The map may be absent.
func Inline(file *source.File, parent *yamldoc.Node, keys ...string) Values {
	node := parent.Get(keys...)
	return Values{
		text:   node.String(),
		file:   file,
		used:   node,
		nodeAt: func(at yamldoc.Path, _ *source.Edits) *yamldoc.Node { return node.At(at) },
		add:    func(more map[string]any, edits *source.Edits) { putAll(edits.YAML(file), parent, keys, more) },
	}
}

// NewItem returns no values, and the list below a node in which a rewrite may add some as a further item.
func NewItem(file *source.File, parent *yamldoc.Node, key string) Values {
	add := func(more map[string]any, edits *source.Edits) { edits.YAML(file).Append(parent, more, key) }
	return Values{file: file, add: add}
}

// Text returns the values in the string at some keys below a node. The string may be absent.
func Text(file *source.File, parent *yamldoc.Node, keys ...string) Values {
	node := parent.Get(keys...)
	root := nestedRoot(node)
	values := Values{text: node.Text(), file: file, used: node}
	values.nodeAt = func(at yamldoc.Path, _ *source.Edits) *yamldoc.Node { return root().At(at) }
	values.add = func(more map[string]any, edits *source.Edits) {
		if root().Is(yamldoc.Map) {
			putAll(edits.YAML(file), root(), nil, more)
		} else {
			edits.YAML(file).Put(parent, appendYAML(node.Text(), more), keys...)
		}
	}
	return values
}

// Data returns the values in an entry of a ConfigMap or a Secret, which other releases may use too.
func Data(entry install.Entry) Values {
	root := nestedRoot(entry.Node)
	nodeAt := func(at yamldoc.Path, _ *source.Edits) *yamldoc.Node { return root().At(at) }
	return Values{text: entry.Node.Value, file: entry.File, used: entry.Written, nodeAt: nodeAt}
}

func nestedRoot(node *yamldoc.Node) func() *yamldoc.Node {
	return sync.OnceValue(func() *yamldoc.Node {
		if !node.Is(yamldoc.Scalar) {
			return nil
		}
		roots, _ := node.Nested() // a template may not parse, and then has no value to edit
		return first(roots)
	})
}

func first(roots []*yamldoc.Node) *yamldoc.Node {
	if len(roots) == 0 {
		return nil
	}
	return roots[0]
}

// File returns the values in a file, which other releases may use too.
func File(file *source.File) Values {
	nodeAt := func(at yamldoc.Path, edits *source.Edits) *yamldoc.Node { return first(edits.Documents(file)).At(at) }
	return Values{text: file.Text, file: file, isFile: true, nodeAt: nodeAt}
}

// ChartFile returns the values in a file of a chart that is fetched.
func ChartFile(name string, mayBeAbsent bool) Values {
	return Values{chartFile: path.Clean(name), mayBeAbsent: mayBeAbsent}
}

// Computed returns values that no file spells.
func Computed(text string) Values { return Values{text: text} }

// StandIn returns some text for a value that only the cluster has, since a chart may refuse to render without one.
func StandIn(key string) Values {
	return Values{setting: key + "=" + install.Unknown, parse: strvals.ParseIntoString}
}

// Set returns one value as --set takes it, whose commas are part of it unless it is a list in braces.
func Set(file *source.File, key string, value *yamldoc.Node) Values {
	text := value.Text()
	if !strings.HasPrefix(text, "{") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, `\,`, ","), ",", `\,`)
	}
	nodeAt := func(yamldoc.Path, *source.Edits) *yamldoc.Node { return value }
	return Values{setting: key + "=" + text, parse: strvals.ParseInto, file: file, used: value, nodeAt: nodeAt}
}

// SetString is Set for --set-string.
func SetString(file *source.File, key string, value *yamldoc.Node) Values {
	values := Set(file, key, value)
	values.parse = strvals.ParseIntoString
	return values
}

// Evaluated returns the values with the text that a template in their place gives. A rewrite still changes those
// that the template spells out.
func (v Values) Evaluated(text string) Values {
	if key, _, isSetting := strings.Cut(v.setting, "="); isSetting {
		v.setting = key + "=" + text
	} else {
		v.text = text
	}
	return v
}

// Unfilled returns the values of a template that only the installer can fill in, with install.Unknown for its actions.
func (v Values) Unfilled(action *regexp.Regexp) Values {
	text, isPlain := install.WithUnknowns(v.text, action)
	v.text = text
	v.hasCondition = !isPlain
	return v
}

// Shared returns the values as a layer that other releases use too, to which a rewrite adds nothing.
func (v Values) Shared() Values {
	v.add = nil
	return v
}

// Fingerprint returns a text that is the same for two lists only if they give the same values.
func Fingerprint(all []Values) string {
	var texts []string
	for _, values := range all {
		texts = append(texts, values.text, values.setting, values.chartFile)
	}
	return fmt.Sprintf("%q", texts)
}

func (v Values) recordUse(out *source.Found) {
	if v.isFile {
		out.Build(v.file)
	} else {
		out.Used = append(out.Used, v.used)
	}
}

// FromKeyRefs returns the values that a list of configMapKeyRef and secretKeyRef names. Each that no file has is a gap.
func FromKeyRefs(env *source.Env, installer *source.Installer, list *yamldoc.Node, out *source.Found) []Values {
	var values []Values
	for _, from := range list.Items() {
		selector := cmp.Or(from.Get("configMapKeyRef"), from.Get("secretKeyRef"))
		wanted := install.Reference{Kind: "Secret", Namespace: selector.Text("namespace"), Name: selector.Text("name")}
		if from.Get("configMapKeyRef") != nil {
			wanted.Kind = "ConfigMap"
		}
		entry, err := install.FindEntry(env, installer, wanted, cmp.Or(selector.Text("key"), "values.yaml"))
		if err == nil {
			values = append(values, Data(entry))
		} else if !install.IsOptionalAndAbsent(selector, err) {
			install.UnknownValues(installer, err, out)
		}
	}
	return values
}
