package archive

import (
	"archive/tar"
	"bytes"
	"fmt"

	"github.com/opencontainers/go-digest"
)

// The measures of a tar.
const (
	blockSize = 512
	// trailerSize is the two blocks of zeros that end it.
	trailerSize = 2 * blockSize
	// paxHeaderSize is a PAX header, its records and the plain header.
	paxHeaderSize = 3 * blockSize
	// maxPlainSize and maxPlainName are what a plain header has room for.
	maxPlainSize = 8<<30 - 1
	maxPlainName = 100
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

func headEntry(name string, data []byte) Entry {
	return Entry{Kind: Head, Name: name, Digest: digest.FromBytes(data), Size: int64(len(data)), Data: data}
}

func blobName(d digest.Digest) string { return "blobs/" + d.Algorithm().String() + "/" + d.Encoded() }

// inMemory reports whether Data is the whole content. That of an empty entry always is.
func (e Entry) inMemory() bool { return int64(len(e.Data)) == e.Size }

func (e Entry) headerSize() int64 {
	if e.Size > maxPlainSize || len(e.Name) > maxPlainName {
		return paxHeaderSize
	}
	return blockSize
}

func (e Entry) headerOffset() int64 { return e.Offset - e.headerSize() }

// padding returns the number of zeros that fill the content's last block.
func (e Entry) padding() int64 { return (blockSize - e.Size%blockSize) % blockSize }

// end returns the offset after the entry's padding.
func (e Entry) end() int64 { return e.Offset + e.Size + e.padding() }

func (e Entry) header() ([]byte, error) {
	var header bytes.Buffer
	err := tar.NewWriter(&header).WriteHeader(&tar.Header{
		Typeflag: tar.TypeReg,
		Name:     e.Name,
		Size:     e.Size,
		Mode:     0o644,
		Format:   tar.FormatPAX,
	})
	if err != nil {
		return nil, err
	}
	if size := int64(header.Len()); size != e.headerSize() {
		return nil, fmt.Errorf("the tar header of %s has %d bytes, and %d were planned", e.Name, size, e.headerSize())
	}
	return header.Bytes(), nil
}
