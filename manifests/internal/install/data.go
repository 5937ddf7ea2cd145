package install

import (
	"encoding/base64"
	"errors"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Data is the content of a ConfigMap or a Secret.
type Data struct {
	Entries map[string]Entry
	name    Reference
}

// Entry is one value.
type Entry struct {
	File *source.File
	// Node has the plain text, and takes edits. Written is the node as it stands in the file.
	Node, Written *yamldoc.Node
}

// Encrypted reports whether only the cluster can read the value.
func (e Entry) Encrypted() bool { return source.HasCiphertext(e.Written.Value) }

// secretMakers are the kinds whose controllers make a Secret of the same name.
var secretMakers = []string{"ExternalSecret", "SealedSecret", "SopsSecret", "VaultStaticSecret", "OnePasswordItem"}

// FindData is Find for a ConfigMap or a Secret. The error matches ErrAbsent only if nothing among the inputs would
// make the object either.
func FindData(env *source.Env, from *source.Installer, wanted Reference) (*Data, error) {
	object, err := Find(env, from, wanted)
	if errors.Is(err, ErrAbsent) {
		return nil, explainAbsence(env, from, wanted)
	}
	if err != nil {
		return nil, err
	}
	file := object.File
	if isCopy(env, from, wanted, object) {
		// An edit of it would never reach the cluster.
		file = &source.File{Input: file.Input, Text: file.Text}
		file.Outside = true
	}
	data := &Data{Entries: map[string]Entry{}, name: wanted}
	for key, value := range object.Node.Get("data").Entries() {
		data.Entries[key.Value] = Entry{File: file, Node: value, Written: value}
		if wanted.Kind == "Secret" {
			data.Entries[key.Value] = Entry{File: file, Node: fromBase64(value), Written: value}
		}
	}
	for key, value := range object.Node.Get("stringData").Entries() {
		data.Entries[key.Value] = Entry{File: file, Node: value, Written: value}
	}
	return data, nil
}

// isCopy reports whether a Secret only stands in for one that is encrypted, or that a controller makes.
func isCopy(env *source.Env, from *source.Installer, wanted Reference, found *source.Object) bool {
	isOriginal := func(other *source.Object) bool { return wanted.matches(other, from) && other.File.Encrypted() }
	if wanted.Kind != "Secret" || found.File.InstalledBy != nil {
		return false
	}
	return isMadeInCluster(env, from, wanted) || slices.ContainsFunc(env.SoFar.ObjectsNamed(wanted.Name), isOriginal)
}

func isMadeInCluster(env *source.Env, from *source.Installer, wanted Reference) bool {
	return wanted.Kind == "Secret" && slices.ContainsFunc(secretMakers, func(kind string) bool {
		_, err := Find(env, from, Reference{Kind: kind, Namespace: wanted.Namespace, Name: wanted.Name})
		return err == nil
	})
}

// FindEntry is FindData for one key, whose value can be read.
func FindEntry(env *source.Env, from *source.Installer, wanted Reference, key string) (Entry, error) {
	data, err := FindData(env, from, wanted)
	if err != nil {
		return Entry{}, err
	}
	return data.Get(key)
}

// IsOptionalAndAbsent reports whether an error is none, since the reference that it is about says "optional".
func IsOptionalAndAbsent(reference *yamldoc.Node, err error) bool {
	return source.IsTrue(reference.Text("optional")) && errors.Is(err, ErrAbsent)
}

// giveACopy is the fix for data that only the cluster has.
const giveACopy = "give a plain copy of it as a further input; or, if it changes no image, accept this gap"

func explainAbsence(env *source.Env, from *source.Installer, wanted Reference) error {
	if isMadeInCluster(env, from, wanted) {
		return hint.Errorf("only the cluster has %s", wanted).WithFix(giveACopy)
	}
	return hint.Errorf("%s %w", wanted, ErrAbsent).WithFix(giveACopy)
}

func fromBase64(n *yamldoc.Node) *yamldoc.Node {
	plain, _ := source.FromBase64(n.Value) // the cluster would refuse it
	return n.Decoded(plain, func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) })
}

// Get returns a value that can be read. The error for an absent key matches ErrAbsent.
func (d *Data) Get(key string) (Entry, error) {
	entry, found := d.Entries[key]
	if !found {
		return entry, hint.Errorf("the key %s of %s %w", key, d.name, ErrAbsent).WithFix("correct the key")
	}
	if entry.Encrypted() {
		return entry, hint.Errorf("%s is encrypted", d.name).WithFix(giveACopy)
	}
	return entry, nil
}
