package kustomize

// This file edits the fields of an installer or of a kustomization.

import (
	"slices"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// forRewrite returns a copy that remembers the edits which are made through it.
func (o *Overrides) forRewrite() *Overrides {
	if o == nil {
		return nil
	}
	copied := *o
	copied.renamed = map[int]string{}
	return &copied
}

func (o *Overrides) editable() bool { return o != nil && o.File.Editable() }

// gives reports whether an entry results in a repository.
func (o *Overrides) gives(repository string) bool {
	return slices.ContainsFunc(o.written(), func(entry imageEntry) bool { return entry.result() == repository })
}

// rename gives another name to the entries that result in the wanted one's, so that their tags still apply.
func (o *Overrides) rename(wanted imageEntry, edits *source.Edits) {
	for i, entry := range o.written() {
		if entry.result() != wanted.Name || wanted.Digest != "" {
			continue
		}
		entry.NewName = wanted.NewName
		o.renamed[i] = entry.NewName
		editor := edits.YAML(o.holderOf("images").File)
		if item := o.field("images").Items()[i]; o.ImagesAreText {
			editor.Set(item, entry.text())
		} else {
			editor.Put(item, entry.NewName, "newName")
		}
	}
}

func (o *Overrides) addImage(entry imageEntry, edits *source.Edits) {
	if slices.Contains(o.images, entry) {
		return
	}
	o.images = append(o.images, entry)
	if o.ImagesAreText {
		o.append("images", entry.text(), edits)
	} else {
		o.append("images", entry, edits)
	}
}

func (o *Overrides) addPatch(p patch, edits *source.Edits) {
	o.patches = append(o.patches, p)
	o.append("patches", p, edits)
}

func (o *Overrides) append(field string, item any, edits *source.Edits) {
	holder := o.holderOf(field)
	edits.YAML(holder.File).Append(holder.Node, item, append(slices.Clone(holder.Keys), field)...)
}
