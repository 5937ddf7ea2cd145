package archive

// A signature covers the table of contents, and that decides every byte of the tar. So in a bundle whose signature
// counts, the headers and the padding must be the very ones that airgap writes.

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
)

// checkSignedFrame is CheckFrame once CheckSignature has passed.
func (r *Reader) checkSignedFrame() error {
	if r.stream != nil {
		return r.checkStreamedFrame()
	}
	planned := slices.Clone(r.Entries) // those of a file with another size have been located by their headers
	assignOffsets(planned, r.head[len(r.head)-1].end())
	for _, entry := range slices.Concat(r.head, planned) {
		if !r.hasPlannedHeader(entry) {
			return r.notAsSigned("the tar header of " + entry.Name + " is")
		}
	}
	if err := r.checkPadding(planned); err != nil {
		return err
	}
	if !r.isSplit() {
		return nil
	}
	return errors.Join(r.checkNoFurtherVolume(), r.checkChecksumFile())
}

func (r *Reader) hasPlannedHeader(entry Entry) bool {
	planned, err := entry.header()
	if err != nil {
		return false
	}
	found := make([]byte, len(planned))
	_, err = r.volumes.ReadAt(found, entry.headerOffset())
	return err == nil && bytes.Equal(found, planned)
}

func (r *Reader) checkNoFurtherVolume() error {
	own := r.Volumes()
	var errs []error
	for _, name := range listVolumes(r.Name) {
		if !slices.Contains(own, name) {
			err := hint.Errorf("%s is named as a volume of %s, and is no part of what was signed", name, r.Name).
				WithFix("remove it")
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// checkChecksumFile lets the file beside the volumes hold their checksums, and nothing else.
func (r *Reader) checkChecksumFile() error {
	name := r.Name + checksumsSuffix
	if !exists(name) {
		return nil
	}
	if r.volumes.haveOnlyChecksums(r.volumeCount()) {
		return nil
	}
	return hint.Errorf("%s holds something else than the checksums of the signed volumes", name).
		WithFix("copy it again, or remove it")
}

func (r *Reader) checkStreamedFrame() error {
	planned := digest.Canonical.Digester()
	zeros := make([]byte, trailerSize)
	for _, entry := range slices.Concat(r.head, r.Entries) {
		header, err := entry.header()
		if err != nil {
			return err
		}
		planned.Hash().Write(header)
		planned.Hash().Write(zeros[:entry.padding()])
	}
	planned.Hash().Write(zeros)
	if planned.Digest() != r.tap.frame.Digest() {
		return r.notAsSigned("the tar's headers or padding are")
	}
	return nil
}

func (r *Reader) notAsSigned(what string) error {
	return hint.Errorf("%s has been altered or packed again: %s not as signed", r.Name, what).
		WithFix("get a copy of the very file that the sender made")
}

// frameTap hashes the bytes of a pipe that belong to no file, since they cannot be read again.
type frameTap struct {
	in      io.Reader
	frame   digest.Digester
	inFrame bool
}

func (t *frameTap) Read(p []byte) (int, error) {
	n, err := t.in.Read(p)
	if t.inFrame {
		t.frame.Hash().Write(p[:n])
	}
	return n, err
}

// next is archive.Next, for an archive that reads from the tap. A file has none, and t is then nil.
func (t *frameTap) next(archive *tar.Reader) (*tar.Header, error) {
	if t == nil {
		return archive.Next()
	}
	if _, err := io.Copy(io.Discard, archive); err != nil {
		return nil, err
	}
	t.inFrame = true
	defer func() { t.inFrame = false }()
	return archive.Next()
}
