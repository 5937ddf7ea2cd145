package argocd

// This file takes the edits of a generated Application back to the template, or to the generator's element.
// What it cannot take back it leaves, and the scan of the result then reports that.

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// change is a value that one Application wants in the template.
type change struct {
	path  yamldoc.Path
	value any
}

func (s *applicationSet) writeBack(text, edited string, p parameters, edits *source.Edits) {
	if s.changes == nil {
		s.changes = map[string][]change{}
		edits.Later(func() error {
			s.changeTemplate(edits)
			return nil
		})
	}
	for _, difference := range yamldoc.Differences(yamldoc.First(text), yamldoc.First(edited)) {
		if difference.Old.Is(yamldoc.Scalar) && difference.New.Is(yamldoc.Scalar) {
			s.replace(difference, p, edits)
		} else if s.isUniform {
			s.wantEach(difference.Path, difference.New)
		}
	}
}

// onlyParameter matches a string that is one parameter, and nothing else.
var onlyParameter = regexp.MustCompile(`^\{\{-? *\.?([\w.]+) *-?\}\}\s*$`)

func (s *applicationSet) replace(difference yamldoc.Difference, p parameters, edits *source.Edits) {
	written := s.spec.Get("template").At(difference.Path)
	if !written.Is(yamldoc.Scalar) {
		return
	}
	if name := onlyParameter.FindStringSubmatch(written.Value); name != nil {
		p.replace(name[1], difference, edits)
		return
	}
	value := install.WithVariables(written.Value, difference.Old.Value, difference.New.Value)
	actions := install.Action.FindAllString(written.Value, -1)
	keepsActions := slices.Equal(install.Action.FindAllString(value, -1), actions)
	isOverridden := len(actions) == 0 && written.Value != difference.Old.Value
	if keepsActions && !isOverridden {
		s.want(difference.Path, value)
	}
}

func (p parameters) replace(name string, difference yamldoc.Difference, edits *source.Edits) {
	for _, element := range p.elements {
		node := element.node.Get(strings.Split(name, ".")...)
		if node.Is(yamldoc.Scalar) && node.Value == difference.Old.Value {
			edits.YAML(element.file).Set(node, difference.New.Value)
			return
		}
	}
}

func (s *applicationSet) want(path yamldoc.Path, value any) {
	s.changes[path.Pointer()] = append(s.changes[path.Pointer()], change{path, value})
}

// wantEach records each value in a map by itself, so that the maps of several Applications are joined.
func (s *applicationSet) wantEach(path yamldoc.Path, value *yamldoc.Node) {
	_, isItem := path[len(path)-1].(int)
	if !value.Is(yamldoc.Map) || isItem {
		s.want(path, value.Any())
		return
	}
	for key, below := range value.Entries() {
		s.wantEach(path.Then(key.Value), below)
	}
}

// changeTemplate makes the edits on which the Applications agree.
func (s *applicationSet) changeTemplate(edits *source.Edits) {
	template := s.spec.Get("template")
	for _, pointer := range slices.Sorted(maps.Keys(s.changes)) {
		wanted := s.changes[pointer][0]
		differs := func(other change) bool { return !reflect.DeepEqual(other.value, wanted.value) }
		if slices.ContainsFunc(s.changes[pointer], differs) {
			continue
		}
		if written := template.At(wanted.path); written != nil {
			edits.YAML(s.File).Set(written, wanted.value)
		} else {
			edits.YAML(s.File).Add(template, wanted.path, wanted.value)
		}
	}
	s.changes = nil
}
