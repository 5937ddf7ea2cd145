package ansible

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Variables are those of a project's files, where it is not known which hosts and roles a play has.
type Variables struct {
	// Files are the labels of those that have given a value.
	Files []string
	// Differ is set once a variable has turned out to have several values.
	Differ bool

	inputs []*source.File
}

// NewVariables returns the variables in some files, which may be of any kind.
func NewVariables(inputs []*source.File) *Variables { return &Variables{inputs: inputs} }

var (
	defaultsFolder  = regexp.MustCompile(`(?:^|/)defaults/`)
	variablesFolder = regexp.MustCompile(`(?:^|/)(?:defaults|vars|group_vars|host_vars)[/.]`)
)

// Lookup is a Lookup. A role's defaults count only where nothing else sets the variable.
func (v *Variables) Lookup(name string) *yamldoc.Node {
	var defaults, others []*yamldoc.Node
	for _, file := range v.inputs {
		values := definitions(file, name)
		if len(values) > 0 {
			v.Files = append(v.Files, file.Label())
		}
		if defaultsFolder.MatchString(filepath.ToSlash(file.Path)) {
			defaults = append(defaults, values...)
		} else {
			others = append(others, values...)
		}
	}
	if len(others) == 0 {
		others = defaults
	}
	if len(others) == 0 {
		return nil
	}
	differs := func(value *yamldoc.Node) bool { return value.String() != others[0].String() }
	v.Differ = v.Differ || slices.ContainsFunc(others, differs)
	return others[0]
}

// definitions returns the values that a file of variables, a playbook or a YAML inventory gives a variable.
func definitions(file *source.File, name string) []*yamldoc.Node {
	if !strings.Contains(file.Text, name) {
		return nil
	}
	var values []*yamldoc.Node
	roots, _ := file.Documents()
	for _, root := range roots {
		if variablesFolder.MatchString(filepath.ToSlash(file.Path)) {
			values = append(values, root.Get(name))
		}
		source.WalkFields(root, func(key string, scope *yamldoc.Node) {
			if key == "vars" || strings.HasSuffix(key, "set_fact") {
				values = append(values, scope.Get(name))
			}
		})
	}
	return slices.DeleteFunc(values, func(value *yamldoc.Node) bool { return value == nil })
}
