// Package archive is the bundle's file format, which docs/bundle-format.md describes: a tar whose every offset
// is known before a byte of it is written, whole or in volumes.
//
// Plan works out the Layout, and a Writer fills it in any order. Open and OpenStream return a Reader, which checks
// whatever it gives against the table of contents.
package archive

import (
	"cmp"
	"crypto"
	"slices"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/keys"
)

// The files at the head of a bundle, in order.
const (
	layoutName    = "oci-layout"
	indexName     = "index.json"
	recordName    = "airgap.json"
	contentsName  = "airgap.toc"
	signatureName = "airgap.sig"
)

// listedHead are the files of the head that come before the table of contents, and so can be listed in it.
var listedHead = []string{layoutName, indexName, recordName}

// MaxHead bounds each file of the head. It holds some 50,000 images or 400,000 blobs.
const MaxHead = 64 * mebibyte

const mebibyte = 1 << 20

// Layout is the place of everything in a bundle.
type Layout struct {
	Entries  []Entry
	Size     int64
	Contents []byte // the table of contents, which commits to every other byte but the signature
}

// Plan lays out a bundle of the given manifests and blobs, and signs it if there is a key.
func Plan(index, record []byte, content []Entry, key crypto.Signer) (*Layout, error) {
	content = slices.Clone(content)
	for i := range content {
		content[i].Name = blobName(content[i].Digest)
	}
	slices.SortFunc(content, compareEntries)

	head := []Entry{
		headEntry(layoutName, []byte(`{"imageLayoutVersion":"1.0.0"}`)),
		headEntry(indexName, index),
		headEntry(recordName, record),
	}
	contents := tableOfContents{entries: slices.Concat(head, content), key: signerFingerprint(key)}.marshal()
	head = append(head, headEntry(contentsName, contents))
	if key != nil {
		signature, err := keys.Sign(key, contents)
		if err != nil {
			return nil, err
		}
		head = append(head, headEntry(signatureName, signature))
	}
	for _, entry := range head {
		if entry.Size > MaxHead {
			return nil, hint.Errorf("the bundle's %s would be over the limit of %d MiB", entry.Name, MaxHead/mebibyte).
				WithFix("make several bundles")
		}
	}

	entries := slices.Concat(head, content)
	end := assignOffsets(entries, 0)
	return &Layout{Entries: entries, Size: end + trailerSize, Contents: contents}, nil
}

// compareEntries puts manifests before blobs, and the largest of each first. That is the order in which to move
// blobs, and it gives any two bundles their common blobs in the same order.
func compareEntries(a, b Entry) int {
	return cmp.Or(
		cmp.Compare(b.Kind, a.Kind),
		cmp.Compare(b.Size, a.Size),
		cmp.Compare(a.Digest, b.Digest),
	)
}

// assignOffsets places entries one after another from start, and returns where the last one ends.
func assignOffsets(entries []Entry, start int64) int64 {
	end := start
	for i := range entries {
		entries[i].Offset = end + entries[i].headerSize()
		end = entries[i].end()
	}
	return end
}

// signature returns nil if the bundle is not signed.
func (l *Layout) signature() []byte {
	for _, entry := range l.Entries {
		if entry.Name == signatureName {
			return entry.Data
		}
	}
	return nil
}
