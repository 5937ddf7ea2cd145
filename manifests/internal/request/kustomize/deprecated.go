package kustomize

import "strings"

// replaceDeprecated does as 'kustomize edit fix' would, where that changes no result. For each such field, Kustomize
// prints a warning that names no file.
func replaceDeprecated(fields map[string]any) {
	fields["resources"] = listOf(fields["resources"], fields["bases"])
	delete(fields, "bases")

	if pairs := fields["commonLabels"]; pairs != nil {
		fields["labels"] = listOf(fields["labels"], []any{map[string]any{"pairs": pairs, "includeSelectors": true}})
		delete(fields, "commonLabels")
	}
	if older, isList := fields["patchesStrategicMerge"].([]any); isList {
		var patches []any
		for _, item := range older {
			patches = append(patches, asPatch(item))
		}
		fields["patches"] = listOf(patches, fields["patches"])
		delete(fields, "patchesStrategicMerge")
	}
}

// asPatch takes a patch, or the path of one.
func asPatch(item any) map[string]any {
	if text, _ := item.(string); strings.Contains(text, "kind") && strings.Contains(text, ":") {
		return map[string]any{"patch": item}
	}
	return map[string]any{"path": item}
}

// listOf joins decoded lists, and is never nil. It keeps what is no list, for Kustomize to refuse.
func listOf(lists ...any) []any {
	joined := []any{}
	for _, list := range lists {
		if items, isList := list.([]any); isList {
			joined = append(joined, items...)
		} else if list != nil {
			joined = append(joined, []any{list})
		}
	}
	return joined
}
