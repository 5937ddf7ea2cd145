// Package report passes over what airgap itself has printed, where a folder holds it. A report names the images
// of an earlier trip, which must be neither bundled again nor rewritten.
package report

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Format takes the reports that the user has not named.
func Format() source.Format { return source.Format{File: read} }

func read(file *source.File, out *source.Found) bool {
	if file.Given || !isReport(file.Text) {
		return false
	}
	out.Notef(source.Detail, "skipped %s: it is a report", file.Label())
	return true
}

// csvHeader starts the output of 'inspect --format csv'.
const csvHeader = "kind,name,digest,size,platforms,source,reason"

// signatures tell each kind of JSON report: it has all of these keys at its top, and no apiVersion.
var signatures = [][]string{
	{"lock", "images"},
	{"inventory", "repositories"},
	{"problems", "notes"},
	{"gaps", "images"},
	{"changed", "files"},
	{"bomFormat"},
	{"spdxVersion"},
}

func isReport(content string) bool {
	content = strings.TrimSpace(content)
	if strings.HasPrefix(content, csvHeader) {
		return true
	}
	// Most JSON is a manifest, and is spared a second parse.
	if !strings.HasPrefix(content, "{") || strings.Contains(content[:min(len(content), 200)], `"apiVersion"`) {
		return false
	}
	var top map[string]json.RawMessage
	if json.Unmarshal([]byte(content), &top) != nil || top["apiVersion"] != nil {
		return false
	}
	return listsImages(top) || slices.ContainsFunc(signatures, func(keys []string) bool { return hasAll(top, keys) })
}

func hasAll(object map[string]json.RawMessage, keys []string) bool {
	for _, key := range keys {
		if object[key] == nil {
			return false
		}
	}
	return true
}

// listsImages recognises the reports of scan, bundle, inspect, load and verify by their first image, since many
// files of settings have a list of images too.
func listsImages(top map[string]json.RawMessage) bool {
	var images []map[string]json.RawMessage
	if json.Unmarshal(top["images"], &images) != nil || len(images) == 0 {
		return false
	}
	first := images[0]
	isRecord := top["format"] != nil || top["ok"] != nil
	return first["ref"] != nil && (isRecord || first["origins"] != nil || first["target"] != nil)
}
