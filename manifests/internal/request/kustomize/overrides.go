package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Overrides are the fields of a kustomization that an installer's object has too: images, patches, components,
// namePrefix and nameSuffix. The installer adds them to the folder's own kustomization.
type Overrides struct {
	// The fields are at the Keys below Node, where a rewrite adds them if they are absent.
	File *source.File
	Node *yamldoc.Node
	Keys []string
	// Namespace replaces that of the kustomization, if it is set.
	Namespace string
	// ImagesAreText is set for Argo CD, which writes an image as [NAME=]NEW[:TAG]. Such an entry replaces
	// the kustomization's own of the same name, where one of Flux's is merged with it.
	ImagesAreText bool
	// Stronger, if set, are merged over these: each field that they have replaces the one here.
	Stronger *Overrides

	// What a rewrite has changed so far.
	renamed map[int]string // the new names, by the index in "images"
	images  []imageEntry
	patches []any
}

func (o *Overrides) field(name string) *yamldoc.Node {
	if o == nil {
		return nil
	}
	holder := o.holderOf(name)
	return holder.Node.Get(holder.Keys...).Get(name)
}

// holderOf returns the overrides in which a field counts.
func (o *Overrides) holderOf(name string) *Overrides {
	if o.Stronger.field(name) != nil {
		return o.Stronger.holderOf(name)
	}
	return o
}

// nodes returns the fields whose images count only as built.
func (o *Overrides) nodes() []*yamldoc.Node {
	if o == nil {
		return nil
	}
	own := o.Node.Get(o.Keys...)
	return append(o.Stronger.nodes(), own.Get("images"), own.Get("patches"))
}

// written returns the entries of "images" as the file has them.
func (o *Overrides) written() []imageEntry {
	var entries []imageEntry
	for _, item := range o.field("images").Items() {
		if o.ImagesAreText {
			entries = append(entries, parseImageText(item.Value))
			continue
		}
		entries = append(entries, imageEntry{
			Name:    item.Text("name"),
			NewName: item.Text("newName"),
			NewTag:  item.Text("newTag"),
			Digest:  item.Text("digest"),
		})
	}
	return entries
}

// withComponents returns those of the kustomization in a folder, and then the installer's.
func (o *Overrides) withComponents(own any, folder string) []any {
	components, _ := own.([]any)
	mayBeAbsent := source.IsTrue(o.field("ignoreMissingComponents").Text())
	for _, name := range o.field("components").Texts() {
		if !mayBeAbsent || source.Exists(filepath.Join(folder, name)) {
			components = append(components, "./"+name) // an installer takes no address here
		}
	}
	return components
}

// addTo changes a kustomization as the installer would, but for its components.
func (o *Overrides) addTo(k map[string]any) {
	patches, _ := k["patches"].([]any)
	k["patches"] = slices.Concat(patches, o.writtenPatches(), o.patches)
	k["images"] = o.mergeImages(k["images"])
	for _, key := range []string{"namePrefix", "nameSuffix"} {
		if value := o.field(key); !value.Empty() {
			k[key] = value.Value
		}
	}
	if o.Namespace != "" {
		k["namespace"] = o.Namespace
	}
}

// writtenPatches also returns those in the two fields that Flux had before "patches". It leaves out any "path",
// which Kustomize would fetch.
func (o *Overrides) writtenPatches() []any {
	var patches []any
	for _, item := range o.field("patches").Items() {
		patches = append(patches, map[string]any{
			"patch":   item.Text("patch"),
			"target":  item.Get("target").Any(),
			"options": item.Get("options").Any(),
		})
	}
	for _, item := range o.field("patchesStrategicMerge").Items() {
		patches = append(patches, map[string]any{"patch": item.String()})
	}
	for _, item := range o.field("patchesJson6902").Items() {
		patch := item.Get("patch").String()
		patches = append(patches, map[string]any{"patch": patch, "target": item.Get("target").Any()})
	}
	return patches
}

func (o *Overrides) mergeImages(own any) []any {
	merged, _ := own.([]any)
	entries := o.written()
	for i, name := range o.renamed {
		entries[i].NewName = name
	}
	for _, entry := range append(entries, o.images...) {
		hasItsName := func(item any) bool { return textOf(item, "name") == entry.Name }
		at := slices.IndexFunc(merged, hasItsName)
		switch {
		case at < 0:
			merged = append(merged, entry)
		case o.ImagesAreText:
			merged[at] = entry
		default:
			entry.NewName = cmp.Or(entry.NewName, textOf(merged[at], "newName"))
			entry.NewTag = cmp.Or(entry.NewTag, textOf(merged[at], "newTag"))
			entry.Digest = cmp.Or(entry.Digest, textOf(merged[at], "digest"))
			merged[at] = entry
		}
	}
	return merged
}

// textOf returns a string in a decoded map, or "".
func textOf(decoded any, key string) string {
	fields, _ := decoded.(map[string]any)
	text, _ := fields[key].(string)
	return text
}
