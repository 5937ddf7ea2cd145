package kustomize

import (
	"cmp"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// imageEntry is an item of a kustomization's "images".
type imageEntry struct {
	Name    string `yaml:"name"`
	NewName string `yaml:"newName,omitempty"`
	NewTag  string `yaml:"newTag,omitempty"`
	Digest  string `yaml:"digest,omitempty"`
}

func (e imageEntry) result() string { return cmp.Or(e.NewName, e.Name) }

func parseImageText(text string) imageEntry {
	name, image, renames := strings.Cut(text, "=")
	if !renames {
		image = name
	}
	tagged, digest, _ := strings.Cut(image, "@")
	repository := source.Repository(tagged)
	entry := imageEntry{Name: repository, NewTag: strings.TrimPrefix(tagged[len(repository):], ":"), Digest: digest}
	if renames {
		entry.Name = name
		entry.NewName = repository
	}
	return entry
}

func (e imageEntry) text() string {
	text := e.Name + "=" + e.result()
	if e.NewTag != "" {
		text += ":" + e.NewTag
	}
	if e.Digest != "" {
		text += "@" + e.Digest
	}
	return text
}
