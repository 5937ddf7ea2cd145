// Package archive is the bundle's file format, which docs/bundle-format.md describes: a tar whose every offset
// is known before a byte of it is written, whole or in volumes.
package archive

import (
	"archive/tar"
	"bytes"
	"cmp"
	"crypto"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
)

// The files at the head of a bundle, in order.
const (
	layoutName    = "oci-layout"
	indexName     = "index.json"
	recordName    = "airgap.json"
	contentsName  = "airgap.toc"
	signatureName = "airgap.sig"
)

const (
	contentsMagic = "airgap bundle contents 1"
	block         = 512
	// MaxHead bounds each file of the head. It holds some 50,000 images or 400,000 blobs.
	MaxHead = 64 << 20
)

// Kind says what an entry is.
type Kind string

// The kinds of entry, in the order in which they stand.
const (
	Head     Kind = "head"
	Manifest Kind = "manifest"
	Blob     Kind = "blob"
)

// Entry is a file in the tar.
type Entry struct {
	Kind   Kind
	Name   string
	Digest digest.Digest
	Size   int64
	Offset int64  // of the content; 0 if the tar lacks it
	Data   []byte // the content, where it is in memory
}

// Layout is the place of everything in a bundle.
type Layout struct {
	Entries  []Entry
	Size     int64
	Contents []byte // the table of contents, which commits to every other byte but the signature
}

func blobName(d digest.Digest) string { return "blobs/" + d.Algorithm().String() + "/" + d.Encoded() }

func headEntry(name string, data []byte) Entry {
	return Entry{Kind: Head, Name: name, Digest: digest.FromBytes(data), Size: int64(len(data)), Data: data}
}

// Plan lays out a bundle of the given manifests and blobs, and signs it if there is a key.
func Plan(index, record []byte, content []Entry, key crypto.Signer) (*Layout, error) {
	content = slices.Clone(content)
	for i := range content {
		content[i].Name = blobName(content[i].Digest)
	}
	// Largest first is the order in which to move blobs, and any two bundles have their common blobs in the same order.
	slices.SortFunc(content, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(b.Size, a.Size), cmp.Compare(a.Digest, b.Digest))
	})
	head := []Entry{headEntry(layoutName, []byte(`{"imageLayoutVersion":"1.0.0"}`)), headEntry(indexName, index), headEntry(recordName, record)}
	contents := []byte(contentsMagic + "\n")
	if key != nil {
		contents = fmt.Appendf(contents, "key %s\n", Fingerprint(key.Public()))
	}
	for _, e := range slices.Concat(head, content) {
		contents = fmt.Appendf(contents, "%s %s %d %s\n", e.Kind, e.Digest, e.Size, e.Name)
	}
	head = append(head, headEntry(contentsName, contents))
	if key != nil {
		signature, err := sign(key, contents)
		if err != nil {
			return nil, err
		}
		head = append(head, headEntry(signatureName, signature))
	}
	for _, e := range head {
		if e.Size > MaxHead {
			return nil, fmt.Errorf("the bundle's %s would be over the limit of %d MiB\n  hint: make several bundles", e.Name, MaxHead>>20)
		}
	}
	l := &Layout{Entries: append(head, content...), Contents: contents}
	l.Size = place(l.Entries, 0)
	return l, nil
}

// place sets the offsets of entries whose first header is at start, and returns where the tar ends.
func place(entries []Entry, start int64) int64 {
	for i := range entries {
		e := &entries[i]
		e.Offset = start + e.headerSize()
		start = e.end()
	}
	return start + 2*block
}

// headerSize allows for a PAX header where the size or the name does not fit a plain one.
func (e Entry) headerSize() int64 {
	if e.Size >= 8<<30 || len(e.Name) > 100 {
		return 3 * block
	}
	return block
}

// end returns the offset after the entry's padding.
func (e Entry) end() int64 { return e.Offset + (e.Size+block-1)/block*block }

func (e Entry) header() ([]byte, error) {
	var header bytes.Buffer
	err := tar.NewWriter(&header).WriteHeader(&tar.Header{Typeflag: tar.TypeReg, Name: e.Name, Size: e.Size, Mode: 0o644, Format: tar.FormatPAX})
	if err == nil && int64(header.Len()) != e.headerSize() {
		err = fmt.Errorf("the tar header of %s has %d bytes, and %d were planned", e.Name, header.Len(), e.headerSize())
	}
	return header.Bytes(), err
}

// parseContents returns the entries in a table of contents, and the fingerprint of the key that signed it, if any.
func parseContents(contents []byte) (entries []Entry, key string, err error) {
	rest, ok := strings.CutPrefix(string(contents), contentsMagic+"\n")
	if !ok || !strings.HasSuffix(rest, "\n") {
		return nil, "", errors.New("it is not a table of contents")
	}
	seen, blobs := map[string]bool{}, false
	for line := range strings.Lines(rest) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		if len(fields) == 2 && fields[0] == "key" && key == "" && len(entries) == 0 && digest.Digest(fields[1]).Validate() == nil {
			key = fields[1]
			continue
		}
		fields = append(fields, "", "", "")
		e := Entry{Kind: Kind(fields[0]), Digest: digest.Digest(fields[1]), Name: fields[3]}
		e.Size, err = strconv.ParseInt(fields[2], 10, 64)
		valid := err == nil && len(fields) == 7 && e.Digest.Validate() == nil && e.Size >= 0 && !seen[e.Name]
		switch {
		case !valid:
		case len(entries) < 3:
			valid = e.Kind == Head && e.Name == []string{layoutName, indexName, recordName}[len(entries)]
		case e.Kind == Manifest:
			valid = e.Name == blobName(e.Digest) && e.Size <= oci.MaxManifest && !blobs
		default:
			valid = e.Name == blobName(e.Digest) && e.Size <= oci.MaxBlob && e.Kind == Blob
			blobs = true
		}
		// No read would ever check an empty entry.
		if !valid || e.Size == 0 && e.Digest.Algorithm().FromBytes(nil) != e.Digest {
			return nil, "", fmt.Errorf("the line %.200q is not valid", strings.TrimSpace(line))
		}
		seen[e.Name], entries = true, append(entries, e)
	}
	if len(entries) < 3 {
		return nil, "", errors.New("it does not list the head")
	}
	return entries, key, nil
}
