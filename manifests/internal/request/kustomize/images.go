package kustomize

import (
	"cmp"
	"context"
	"slices"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// imageEntry is an item of a kustomization's "images".
type imageEntry struct {
	Name    string `yaml:"name"`
	NewName string `yaml:"newName"`
	NewTag  string `yaml:"newTag,omitempty"`
	Digest  string `yaml:"digest,omitempty"`
}

// setImages moves the containers' images, which are those that Kustomize's "images" reaches.
func (m *mover) setImages(context.Context) error {
	var entries []imageEntry
	for _, move := range m.left {
		if !slices.Contains(m.found.Pods, move.Pod) {
			continue
		}
		if entry := m.entryFor(move); !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	slices.SortStableFunc(entries, longerNamesFirst)
	for _, entry := range entries {
		if covered := m.editOwnEntries(entry); !covered {
			m.edits.YAML(m.text).Append(m.root, entry, "images")
		}
	}
	return nil
}

// longerNamesFirst orders the entries of one repository. They apply in turn, and one with no tag takes every tag.
func longerNamesFirst(a, b imageEntry) int {
	return cmp.Or(
		cmp.Compare(source.Repository(a.Name), source.Repository(b.Name)),
		cmp.Compare(len(b.Name), len(a.Name)),
	)
}

// entryFor names the whole repository where it can, so that the entry outlasts a change of tag.
func (m *mover) entryFor(move *source.Move) imageEntry {
	newName := move.To.Repository()
	if move.To.Digest != move.Ref.Digest {
		return imageEntry{Name: move.Spelling, NewName: newName, NewTag: move.To.Tag, Digest: move.To.Digest}
	}
	repository := source.Repository(move.Spelling)
	if m.anyContainerStaysIn(repository) {
		return imageEntry{Name: move.Spelling, NewName: newName}
	}
	return imageEntry{Name: repository, NewName: newName}
}

func (m *mover) anyContainerStaysIn(repository string) bool {
	for _, finding := range m.found.Findings {
		isThere := finding.Pod != nil && source.Repository(finding.Spelling) == repository
		if isThere && !m.isToMove(finding) {
			return true
		}
	}
	return false
}

func (m *mover) isToMove(finding *source.Finding) bool {
	return slices.ContainsFunc(m.left, func(move *source.Move) bool { return move.Finding == finding })
}

// editOwnEntries changes the user's own entries that result in the name to be moved. It reports whether they
// cover every container that has this name.
func (m *mover) editOwnEntries(wanted imageEntry) (covered bool) {
	if wanted.Digest != "" {
		return false
	}
	for _, own := range m.root.Get("images").Items() {
		result := cmp.Or(own.Text("newName"), own.Text("name"))
		if result != wanted.Name {
			continue
		}
		m.edits.YAML(m.text).Put(own, wanted.NewName, "newName")
		// Containers that use the new name directly still need an entry for it.
		if own.Text("name") == wanted.Name || !m.isUsedDirectly(wanted.Name) {
			covered = true
		}
	}
	return covered
}

func (m *mover) isUsedDirectly(repository string) bool {
	others := m.searchEach(func(file *source.File) bool { return file != m.text })
	return slices.ContainsFunc(others.Findings, func(finding *source.Finding) bool {
		return source.Repository(finding.Spelling) == repository
	})
}
