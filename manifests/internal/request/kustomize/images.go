package kustomize

// This file moves the containers' images, which are those that Kustomize's "images" reaches.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func (m *mover) isContainer(move *source.Move) bool {
	return m.built.objectOf(move.Finding) != nil && slices.Contains(m.found.Pods, move.Pod)
}

// hasVariable reports whether a container's image is known only once the variables are filled in. No entry matches it.
func (m *mover) hasVariable(move *source.Move) bool {
	return !strings.Contains(m.built.objectOf(move.Finding).written, move.Spelling)
}

// isSetByEntry reports whether an entry of "images" has given a container its image.
func (m *mover) isSetByEntry(move *source.Move) bool {
	if !m.isContainer(move) || m.hasVariable(move) {
		return false
	}
	repository := source.Repository(move.Spelling)
	return m.installer.gives(repository) || slices.ContainsFunc(m.built.files, func(file *source.File) bool {
		return isKustomization(file.Path) && m.ownFields(file).gives(repository)
	})
}

// renameEntries changes the user's own entries that result in a name which is to move.
func (m *mover) renameEntries() (bool, error) {
	hasEdited := false
	err := m.forEachEntry(func(_ *source.Move, entry imageEntry, list *Overrides) {
		hasEdited = hasEdited || list.gives(entry.Name)
		list.rename(entry, m.edits)
	})
	return hasEdited, err
}

func (m *mover) addEntries() (bool, error) {
	hasEdited := false
	err := m.forEachEntry(func(move *source.Move, entry imageEntry, list *Overrides) {
		if m.hasVariable(move) {
			return
		}
		if list == m.installer {
			entry = m.withOwnVersion(entry)
		}
		hasEdited = true
		list.addImage(entry, m.edits)
	})
	return hasEdited, err
}

// withOwnVersion keeps the tag of the kustomization's own entry, which an installer's of the same name may replace.
func (m *mover) withOwnVersion(entry imageEntry) imageEntry {
	if m.built.root == nil {
		return entry
	}
	for _, own := range m.ownFields(m.built.root).written() {
		if own.Name == entry.Name && entry.Digest == "" {
			entry.NewTag = own.NewTag
			entry.Digest = own.Digest
		}
	}
	return entry
}

// forEachEntry calls edit for each container that is left, with the entry that moves it and a list to hold that.
func (m *mover) forEachEntry(edit func(*source.Move, imageEntry, *Overrides)) error {
	containers := slices.DeleteFunc(slices.Clone(m.left), func(move *source.Move) bool { return !m.isContainer(move) })
	entries := entriesFor(containers, m.found.Findings, m.moves)
	slices.SortStableFunc(containers, func(a, b *source.Move) int { return longerNamesFirst(entries[a], entries[b]) })
	for _, move := range containers {
		lists, err := m.listsFor(move)
		if err != nil {
			return err
		}
		for _, list := range lists {
			edit(move, entries[move], list)
		}
	}
	return nil
}

// listsFor prefers the user's own kustomization, which also holds for whoever applies the folder by hand. But another
// build of it may match the image by name. With no list, the image is edited where it is written.
func (m *mover) listsFor(move *source.Move) ([]*Overrides, error) {
	if m.installer.gives(source.Repository(move.Spelling)) {
		return m.installerIfEditable(), nil
	}
	origin := m.built.objectOf(move.Finding).origin
	kustomizations := m.built.readFor[origin]
	if m.built.root != nil {
		kustomizations = []*source.File{m.built.root}
	}
	if len(kustomizations) == 0 && origin != nil && m.isOnlyOurs(origin) {
		return nil, nil
	}
	var lists []*Overrides
	for _, file := range kustomizations {
		err := checkOverlays(file.Parent(), move)
		if (err != nil || !m.isOnlyOurs(file)) && m.installer.editable() {
			return m.installerIfEditable(), nil
		}
		if err != nil {
			return nil, err
		}
		lists = append(lists, m.ownFields(file))
	}
	if len(lists) == 0 {
		return m.installerIfEditable(), nil
	}
	return lists, nil
}

func (m *mover) isOnlyOurs(file *source.File) bool { return file.Editable() && !m.isShared(file) }

func (m *mover) installerIfEditable() []*Overrides {
	if !m.installer.editable() {
		return nil
	}
	return []*Overrides{m.installer}
}

func (m *mover) ownFields(kustomization *source.File) *Overrides {
	if m.own[kustomization] == nil {
		fields := &Overrides{File: kustomization}
		if documents := m.edits.Documents(kustomization); len(documents) > 0 {
			fields.Node = documents[0]
		}
		m.own[kustomization] = fields.forRewrite()
	}
	return m.own[kustomization]
}

// longerNamesFirst orders the entries of one repository. They apply in turn, and one with no tag takes every tag.
func longerNamesFirst(a, b imageEntry) int {
	return cmp.Or(
		cmp.Compare(source.Repository(a.Name), source.Repository(b.Name)),
		cmp.Compare(len(b.Name), len(a.Name)),
	)
}

// entriesFor names the whole repository where it can, so that the entry outlasts a change of tag. It cannot if
// a container among findings is in the same repository, and is not among all that move.
func entriesFor(containers []*source.Move, findings []*source.Finding, all []*source.Move) map[*source.Move]imageEntry {
	moving := map[ref.Ref]bool{}
	for _, move := range all {
		moving[move.Ref] = true
	}
	staysIn := map[string]bool{}
	for _, finding := range findings {
		if finding.Pod != nil && !moving[finding.Ref] {
			staysIn[source.Repository(finding.Spelling)] = true
		}
	}
	entries := map[*source.Move]imageEntry{}
	for _, move := range containers {
		entry := imageEntry{Name: move.Spelling, NewName: move.To.Repository()}
		if move.To.Digest != move.Ref.Digest {
			entry.NewTag = move.To.Tag
			entry.Digest = move.To.Digest
		} else if repository := source.Repository(move.Spelling); !staysIn[repository] {
			entry.Name = repository
		}
		entries[move] = entry
	}
	return entries
}
