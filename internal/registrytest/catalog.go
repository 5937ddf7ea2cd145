package registrytest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/mirror/record"
)

// Catalog returns a stand-in for an operator catalog, laid out as opm does it. Each line of the description is one
// entry of a channel, and a package's first channel is its default:
//
//	PACKAGE CHANNEL VERSION [replaces=VERSION] [skips=VERSION]... [range=RANGE]
//	[needs=PACKAGE:RANGE] [uses=KIND] [has=KIND]
//
// A comma in a range stands for a space. A bundle is called PACKAGE.vVERSION, and its image is OperatorImage.
func Catalog(description string) Image {
	return Image{
		Labels:  map[string]string{record.CatalogLabel: "/configs"},
		Command: []string{"/bin/opm", "serve", "/configs", "--cache-dir=/tmp/cache"},
		Layers: []Layer{
			{Files: map[string]string{"bin/opm": "stand-in\n"}},
			{Files: CatalogFiles(description)},
			{Files: map[string]string{"tmp/cache/digest": description}},
		},
	}
}

// OperatorImage returns the one image of a bundle in a Catalog.
func OperatorImage(name, version string) string { return "quay.io/acme/" + name + ":" + version }

type object = map[string]any

// CatalogFiles returns the files of a Catalog, by path.
func CatalogFiles(description string) map[string]string {
	packages := map[string][]object{}
	for line := range strings.Lines(description) {
		if words := strings.Fields(line); len(words) > 0 {
			packages[words[0]] = withEntry(packages[words[0]], words[0], words[1], words[2], words[3:])
		}
	}
	files := map[string]string{}
	for name, blobs := range packages {
		for _, blob := range blobs {
			raw, _ := json.MarshalIndent(blob, "", "  ") // plain data
			files["configs/"+name+"/catalog.json"] += string(raw) + "\n"
		}
	}
	return files
}

func withEntry(blobs []object, name, channel, version string, options []string) []object {
	if blobs == nil {
		blobs = []object{{"schema": "olm.package", "name": name, "defaultChannel": channel}}
	}
	find := func(fresh object) object {
		isIt := func(blob object) bool { return blob["schema"] == fresh["schema"] && blob["name"] == fresh["name"] }
		if i := slices.IndexFunc(blobs, isIt); i >= 0 {
			return blobs[i]
		}
		blobs = append(blobs, fresh)
		return fresh
	}
	entry := object{"name": name + ".v" + version}
	appendTo(find(object{"schema": "olm.channel", "package": name, "name": channel}), "entries", entry)
	bundle := find(object{
		"schema": "olm.bundle", "package": name, "name": entry["name"], "image": OperatorImage(name, version),
		"properties": []any{property("olm.package", object{"packageName": name, "version": version})},
	})
	for _, option := range options {
		applyOption(name, option, entry, bundle)
	}
	return blobs
}

func applyOption(name, option string, entry, bundle object) {
	key, value, _ := strings.Cut(strings.ReplaceAll(option, ",", " "), "=")
	api := object{"group": "acme.test", "version": "v1", "kind": value}
	switch key {
	case "replaces":
		entry["replaces"] = name + ".v" + value
	case "skips":
		appendTo(entry, "skips", name+".v"+value)
	case "range":
		entry["skipRange"] = value
	case "needs":
		other, versions, _ := strings.Cut(value, ":")
		required := object{"packageName": other, "versionRange": versions}
		appendTo(bundle, "properties", property("olm.package.required", required))
	case "uses":
		appendTo(bundle, "properties", property("olm.gvk.required", api))
	case "has":
		appendTo(bundle, "properties", property("olm.gvk", api))
	default:
		panic(fmt.Sprintf("a catalog's entry has no option %q", option))
	}
}

func property(kind string, value object) object { return object{"type": kind, "value": value} }

func appendTo(o object, key string, item any) {
	list, _ := o[key].([]any)
	o[key] = append(list, item)
}
