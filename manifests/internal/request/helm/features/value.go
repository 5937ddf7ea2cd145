package features

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// value is the term for one of the chart's values, which may be unset.
type value struct {
	parent *value
	// Each step of path is a map's key or a list's index. name is the path as --set takes it.
	path    []any
	name    string
	current any
	// choices are the words that the templates compare it with, or that the schema allows.
	choices []any

	children map[any]*value
}

// at returns the value at a key or an index.
func (v *value) at(step any) *value {
	if child := v.children[step]; child != nil {
		return child
	}
	child := &value{parent: v, path: append(slices.Clone(v.path), step)}
	switch step := step.(type) {
	case int:
		child.name = fmt.Sprintf("%s[%d]", v.name, step)
		child.current = v.current.([]any)[step]
	case string:
		child.name = strings.TrimPrefix(v.name+"."+step, ".")
		entries, _ := v.current.(map[string]any)
		child.current = entries[step]
	}
	// A subchart's globals are set from the top.
	if step == "global" && !strings.Contains(v.name, "[") {
		child.path = []any{step}
		child.name = "global"
	}
	if v.children == nil {
		v.children = map[any]*value{}
	}
	v.children[step] = child
	return child
}

// below takes keys that are joined by dots.
func (v *value) below(keys string) *value {
	for key := range strings.SplitSeq(keys, ".") {
		v = v.at(key)
	}
	return v
}

func (v *value) root() *value {
	for v.parent != nil {
		v = v.parent
	}
	return v
}

// items returns the values in a map or a list, in the order of a template's range.
func (v *value) items() []*value {
	var items []*value
	switch current := v.current.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(current)) {
			items = append(items, v.at(key))
		}
	case []any:
		for i := range current {
			items = append(items, v.at(i))
		}
	}
	return items
}

func (v *value) step() any { return v.path[len(v.path)-1] }

// key returns the last key on the path, in lower case.
func (v *value) key() string {
	for _, step := range slices.Backward(v.path) {
		if key, isKey := step.(string); isKey {
			return strings.ToLower(key)
		}
	}
	return ""
}

func (v *value) noteChoice(choice any) {
	if word, _ := choice.(string); word != "" && !slices.Contains(v.choices, choice) {
		v.choices = append(v.choices, choice)
	}
}

func (v *value) isBool() bool {
	_, isBool := v.current.(bool)
	return isBool
}

var (
	namePartKey = regexp.MustCompile(
		`(?:image(?:name)?|repo(?:sitory)?|registry|^hub|tag|version|override|digest|sha\d*)$`)
	switchKey = regexp.MustCompile(`^(?:enable|use|create|install|deploy$)|enabled?$`)
)

// alternatives returns what the value may be changed to, the least daring first. proposed are what its tests look for.
func (v *value) alternatives(proposed []any) []any {
	proposed = slices.Concat(proposed, v.choices)
	isUnsetSwitch := v.current == nil && switchKey.MatchString(v.key())
	isAboutImage := strings.Contains(strings.ToLower(v.name), "image")
	switch {
	case v.isBool(), isUnsetSwitch:
		return []any{true, false}
	case namePartKey.MatchString(v.key()):
		return nil // that would be another image, and no other feature
	case isAboutImage:
		return slices.DeleteFunc(proposed, isMadeUp)
	}
	switch v.current.(type) {
	case map[string]any:
		return []any{map[string]any{StandIn: map[string]any{}}}
	case []any:
		return append(slices.DeleteFunc(proposed, isScalar), standInList)
	case string:
		return append(proposed, StandIn, "")
	case nil:
		return append(proposed, StandIn)
	default:
		return append(proposed, 1.0, 0.0)
	}
}

// StandIn is the text of a value that only has to be set, such as the name of a bucket.
const StandIn = "airgap-stand-in"

// standInList has a map as its item, since a template can both print one and look into it.
var standInList = []any{map[string]any{}}

func isMadeUp(v any) bool { return v == StandIn || !isScalar(v) }

func isScalar(v any) bool {
	switch v.(type) {
	case map[string]any, []any:
		return false
	default:
		return true
	}
}
