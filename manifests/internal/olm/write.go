package olm

import (
	"bytes"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/mirror/record"
)

// fileName is that of each package's file, as `opm render` is commonly used.
const fileName = "catalog.json"

// Recipe returns the layers and the command that turn the catalog's image into one of just what is chosen.
func (c *Choice) Recipe() (record.Recipe, error) {
	files, err := c.files()
	if err != nil {
		return record.Recipe{}, err
	}
	return c.Catalog.image.recipe(files)
}

// files returns the new catalog, by path in its folder.
func (c *Choice) files() (map[string][]byte, error) {
	files := map[string][]byte{}
	w := &blobWriter{spool: c.Catalog.spool}
	if len(c.Catalog.loose) > 0 {
		w.copy(c.Catalog.loose...)
		files["."+fileName] = w.take() // no package's name starts with a dot
	}
	for _, p := range c.Catalog.SortedPackages() {
		if c.Has(p.Name) {
			c.writePackage(w, p)
			files[path.Join(p.Name, fileName)] = w.take()
		}
	}
	return files, w.err
}

func (c *Choice) writePackage(w *blobWriter, p *Package) {
	w.copyWith(p.blob, "defaultChannel", c.defaultChannel(p).Name)
	for _, channel := range c.channelsOf(p) {
		w.copyWith(channel.blob, "entries", c.joinedEntries(channel))
	}
	for _, bundle := range c.bundlesOf(p) {
		w.copy(bundle.blob)
	}
	for _, blob := range p.deprecations {
		var deprecations struct{ Entries []json.RawMessage }
		w.decode(blob, &deprecations)
		isGone := func(deprecation json.RawMessage) bool { return !c.hasSubject(p, deprecation) }
		if kept := slices.DeleteFunc(deprecations.Entries, isGone); len(kept) > 0 {
			w.copyWith(blob, "entries", kept)
		}
	}
	w.copy(p.others...)
}

// hasSubject reports whether what a deprecation is about is chosen. opm refuses one that is about nothing.
func (c *Choice) hasSubject(p *Package, deprecation json.RawMessage) bool {
	var parsed struct{ Reference struct{ Schema, Name string } }
	_ = json.Unmarshal(deprecation, &parsed) // a faulty one is about nothing
	switch subject := parsed.Reference; subject.Schema {
	case channelSchema:
		return c.kept[p.Channels[subject.Name]] != nil
	case bundleSchema:
		return c.seen[p.Bundles[subject.Name]]
	default:
		return subject.Schema == packageSchema
	}
}

// blobWriter copies blobs from a spool, with the fields that airgap does not know. It keeps its failures.
type blobWriter struct {
	spool Spool
	out   []byte
	err   error
}

func (w *blobWriter) read(blob extent) []byte {
	raw := make([]byte, blob.end-blob.start)
	_, err := w.spool.ReadAt(raw, blob.start)
	w.err = errors.Join(w.err, err)
	return bytes.TrimSpace(raw)
}

func (w *blobWriter) decode(blob extent, target any) {
	w.err = errors.Join(w.err, json.Unmarshal(w.read(blob), target))
}

func (w *blobWriter) copy(blobs ...extent) {
	for _, blob := range blobs {
		w.write(w.read(blob))
	}
}

// copyWith sets one field.
func (w *blobWriter) copyWith(blob extent, key string, value any) {
	var fields map[string]json.RawMessage
	w.decode(blob, &fields)
	edited := map[string]any{key: value}
	for name, old := range fields {
		if !strings.EqualFold(name, key) {
			edited[name] = old
		}
	}
	raw, err := json.MarshalIndent(edited, "", "    ")
	w.err = errors.Join(w.err, err)
	w.write(raw)
}

func (w *blobWriter) write(raw []byte) {
	w.out = append(w.out, raw...)
	w.out = append(w.out, '\n')
}

// take returns what has been written since the last call.
func (w *blobWriter) take() []byte {
	out := w.out
	w.out = nil
	return out
}
