package helm

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// impliedProposals returns the settings that may give an operator's setting its value, likeliest first.
func (s *solver) impliedProposals(move *source.Move) []setting {
	change := move.Place.(source.Setting).Change(move)
	named := *move.Finding
	named.Spelling = move.Ref.String()
	guesses := likeliest(s.repositoryProposals(&named, move.To))
	if change.Field != nil {
		return slices.Concat(s.fieldProposals(change, move), guesses)
	}
	return slices.Concat(s.containerProposals(change), guesses)
}

var (
	variablesKey = regexp.MustCompile(`env(?:s|vars|variables|ironment)?$`)
	argumentsKey = regexp.MustCompile(`(?:args|arguments|flags)$`)
)

// containerProposals add to the values by which charts take further variables and flags, as a list or as a map.
func (s *solver) containerProposals(change source.Change) []setting {
	key := variablesKey
	name := change.Variable
	var item any = map[string]any{"name": name, "value": change.Value}
	if change.Flag != "" {
		key = argumentsKey
		name = strings.TrimLeft(change.Flag, "-")
		item = change.Flag + "=" + change.Value
	}
	var settings []setting
	for _, at := range keyPaths(s.merged) {
		if !key.MatchString(at.lastKey()) {
			continue
		}
		value := valueAt(s.merged, at)
		if list, isList := value.([]any); isList || value == nil {
			settings = append(settings, setting{at, append(slices.Clone(list), item)})
		}
		if _, isMap := value.(map[string]any); isMap || value == nil {
			settings = append(settings, setting{at.then(name), change.Value})
		}
	}
	return settings
}

// fieldProposals know that charts pass a map of their values on as part of a resource, or have a value of the field's
// name. The first key of a field, such as "spec", may stand under the name of the kind, or be the values themselves.
func (s *solver) fieldProposals(change source.Change, move *source.Move) []setting {
	below := func(at valuePath, keys []string) setting {
		for _, key := range keys {
			at = at.then(key)
		}
		return setting{at, change.Value}
	}
	kind := strings.ToLower(move.Object.Kind)
	var likely, others []setting
	for _, at := range keyPaths(s.merged) {
		key := at.lastKey()
		i := slices.IndexFunc(change.Field, func(step string) bool { return strings.EqualFold(step, key) })
		if i < 0 && resembles(strings.TrimSuffix(key, "spec"), kind) {
			i = 0
		}
		switch {
		case i < 0:
		case slices.ContainsFunc(at.keys(), func(above string) bool { return resembles(above, kind) }):
			likely = append(likely, below(at, change.Field[i+1:]))
		default:
			others = append(others, below(at, change.Field[i+1:]))
		}
	}
	return slices.Concat(likely, likeliest(others), []setting{below(nil, change.Field[1:])})
}

// keyPaths returns the path of every value that is in no list, the shortest first.
func keyPaths(values map[string]any) []valuePath {
	paths := []valuePath{nil}
	for i := 0; i < len(paths); i++ {
		parent, _ := valueAt(values, paths[i]).(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(parent)) {
			paths = append(paths, paths[i].then(key))
		}
	}
	return paths[1:]
}

// lastKey is in lower case.
func (p valuePath) lastKey() string {
	keys := p.keys()
	return keys[len(keys)-1]
}
