package runtimes

import (
	"slices"
	"strings"
)

// The names of the CRI plugin. containerd 2 split it into several, and one of those has the settings for images.
const (
	criPluginV1     = "cri"
	criPluginV2     = "io.containerd.grpc.v1.cri"
	criPluginPrefix = "io.containerd.cri.v1."
	criImagesPlugin = criPluginPrefix + "images"
)

// Key is a setting of containerd's CRI plugin. It returns the setting's path in each version of config.toml.
type Key func(configVersion int) []string

// Sandbox is the Key of the pause image.
func Sandbox(configVersion int) []string {
	if configVersion >= 3 {
		return append(criTable(configVersion), "pinned_images", "sandbox")
	}
	return append(criTable(configVersion), "sandbox_image")
}

// Registry is a setting in or below the registry table.
func Registry(path ...string) Key {
	return criKey(slices.Concat([]string{"registry"}, path)...)
}

func criKey(path ...string) Key {
	return func(configVersion int) []string { return append(criTable(configVersion), path...) }
}

// snapshotKey is a setting that version 3 has moved up from the table "containerd".
func snapshotKey(name string) Key {
	return func(configVersion int) []string {
		if configVersion >= 3 {
			return append(criTable(configVersion), name)
		}
		return append(criTable(configVersion), "containerd", name)
	}
}

// criTable is the Key of the CRI plugin's whole table.
func criTable(configVersion int) []string {
	switch configVersion {
	case 1:
		return []string{"plugins", criPluginV1}
	case 2:
		return []string{"plugins", criPluginV2}
	default:
		return []string{"plugins", criImagesPlugin}
	}
}

func isCRIPlugin(name string) bool {
	return name == criPluginV1 || name == criPluginV2 || strings.HasPrefix(name, criPluginPrefix)
}

// Has reports whether the file sets key where containerd looks for it.
func (f *File) Has(key Key) bool { return f.Doc.Has(f.pathOf(key)...) }

func (f *File) lineOf(key Key) int { return f.Doc.Line(f.pathOf(key)...) }

func (f *File) keysOf(table Key) []string { return f.Doc.Keys(f.pathOf(table)...) }
