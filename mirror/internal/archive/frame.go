package archive

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
)

const copyAgainFix = "copy the bundle again"

// layoutFolders are those for which tar adds entries when a bundle is unpacked and packed again.
var layoutFolders = []string{"", "blobs", "blobs/sha256", "blobs/sha512"}

// nextFile returns the header of the next plain file. It passes over the layout's own folders, and nothing else.
func (r *Reader) nextFile(archive *tar.Reader) (*tar.Header, error) {
	for {
		header, err := r.tap.next(archive)
		if err != nil {
			return nil, err
		}
		header.Name = strings.TrimPrefix(header.Name, "./")
		if header.Typeflag == tar.TypeReg {
			return header, nil
		}
		if header.Typeflag != tar.TypeDir || !slices.Contains(layoutFolders, strings.TrimSuffix(header.Name, "/")) {
			return nil, fmt.Errorf("%.100q is not a plain file of the layout", header.Name)
		}
	}
}

// indexOf returns the place in Entries of a file in the tar.
func (r *Reader) indexOf(header *tar.Header) (int, error) {
	algorithm, hex, _ := strings.Cut(strings.TrimPrefix(header.Name, "blobs/"), "/")
	i, ok := r.byDigest[digest.Digest(algorithm+":"+hex)]
	if !ok || r.Entries[i].Name != header.Name {
		return 0, r.altered("it holds %.100q, which is not in its table of contents", header.Name)
	}
	if want := r.Entries[i].Size; header.Size != want {
		return 0, r.altered("%s claims %d bytes and should have %d", header.Name, header.Size, want)
	}
	return i, nil
}

// locateEntries reads the tar's own headers, for a file that has not the planned size: one that is cut short, padded
// or packed again. archive reads from file, and stands after the head.
func (r *Reader) locateEntries(archive *tar.Reader, file *io.SectionReader) error {
	r.repacked = true
	for i := range r.Entries {
		r.Entries[i].Offset = 0
	}
	for {
		header, err := r.nextFile(archive)
		if err != nil {
			return r.checkEnd(file, err)
		}
		i, err := r.indexOf(header)
		if err != nil {
			return err
		}
		if r.Entries[i].Offset != 0 {
			return r.altered("it holds %s twice", header.Name)
		}
		if offset := position(file); offset+header.Size <= file.Size() {
			r.Entries[i].Offset = offset
		}
	}
}

// checkEnd looks at why a file gave no further header. One that is only cut short can still be read, and sets Short.
func (r *Reader) checkEnd(file *io.SectionReader, reason error) error {
	if file.Size() < r.Size && endedEarly(reason) {
		r.Short = hint.Errorf("%s is truncated: it has %d of its %d bytes", r.Name, file.Size(), r.Size).
			WithFix("copy it again; FAT32 cuts files at 4 GiB, which 'airgap bundle --split fat32' avoids")
		return nil
	}
	if errors.Is(reason, io.EOF) {
		return r.checkZeros(file)
	}
	return r.altered("%v", reason)
}

// CheckFrame checks the bytes that no digest covers: tar headers, padding and the end. airgap does not need them,
// but other tools do. After CheckSignature, it lets nothing hide in them. Of a stream, call it once all is read.
func (r *Reader) CheckFrame() error {
	if r.Short != nil || r.BadVolumes != nil {
		return nil // there is no whole frame, and these say so
	}
	if r.trusted {
		return r.checkSignedFrame()
	}
	if !r.followsPlan() {
		return nil
	}
	for _, entry := range slices.Concat(r.head, r.Entries) {
		if !r.headerIntact(entry) {
			return r.altered("the tar header of %s is wrong", entry.Name)
		}
	}
	return r.checkPadding(r.Entries)
}

// checkPadding checks what follows the content of the head's files and of the entries, up to the end of the bundle.
func (r *Reader) checkPadding(entries []Entry) error {
	for _, entry := range slices.Concat(r.head, entries) {
		if err := r.checkZeros(io.NewSectionReader(r.volumes, entry.Offset+entry.Size, entry.padding())); err != nil {
			return err
		}
	}
	end := r.Size
	if !r.isSplit() {
		end = fileSize(r.volumes.files[0])
	}
	trailer := r.Size - trailerSize
	return r.checkZeros(io.NewSectionReader(r.volumes, trailer, end-trailer))
}

// followsPlan reports whether any byte can be read at the offset that the head gives it.
func (r *Reader) followsPlan() bool {
	return r.stream == nil && !r.repacked && r.BadVolumes == nil
}

func (r *Reader) headerIntact(entry Entry) bool {
	header, err := tar.NewReader(io.NewSectionReader(r.volumes, entry.headerOffset(), entry.headerSize())).Next()
	if err != nil || header.Typeflag != tar.TypeReg {
		return false
	}
	return header.Name == entry.Name && header.Size == entry.Size
}

// checkZeros reads bytes that belong to no file. It allows any number of zeros, with which tapes and discs pad a file.
func (r *Reader) checkZeros(in io.Reader) error {
	buffer := make([]byte, 64*blockSize)
	for {
		n, err := in.Read(buffer)
		if len(bytes.TrimLeft(buffer[:n], "\x00")) > 0 {
			return r.altered("there is data outside its files")
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (r *Reader) altered(format string, args ...any) error {
	return hint.Errorf("%s has been altered or damaged: %s", r.Name, fmt.Sprintf(format, args...)).WithFix(copyAgainFix)
}
