package archive

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/mirror/record"
)

// readHead reads up to the first manifest, and works out where everything else should be.
func (r *Reader) readHead(in io.Reader) (*tar.Reader, error) {
	archive := tar.NewReader(in)
	recordData, err := r.readUpToRecord(archive)
	if err != nil {
		return nil, err
	}
	// A newer format may have anything after its record, so the record's verdict on that goes first. Its other
	// faults wait until its digest has been checked, which tells damage better.
	rec, recordErr := record.Parse(recordData)
	if errors.Is(recordErr, record.ErrNewer) {
		return nil, fmt.Errorf("%s: %w", r.Name, recordErr)
	}
	table, err := r.readContents(archive)
	if err != nil {
		return nil, err
	}
	if recordErr != nil {
		return nil, r.damagedHead("%v", recordErr)
	}
	r.Record = rec
	r.Key = table.key
	if r.Key != "" {
		r.signature, err = r.readHeadFile(archive, signatureName)
		if err != nil {
			return nil, err
		}
	}
	r.setEntries(table.entries[len(listedHead):])
	return archive, nil
}

// readUpToRecord reads the files that make a tar a bundle, and returns the last of them.
func (r *Reader) readUpToRecord(archive *tar.Reader) ([]byte, error) {
	if _, err := r.readHeadFile(archive, layoutName); err != nil {
		return nil, err
	}
	if _, err := r.readHeadFile(archive, indexName); err != nil {
		return nil, err
	}
	return r.readHeadFile(archive, recordName)
}

// readContents reads the table of contents, and checks the files before it against it.
func (r *Reader) readContents(archive *tar.Reader) (tableOfContents, error) {
	data, err := r.readHeadFile(archive, contentsName)
	if err != nil {
		return tableOfContents{}, err
	}
	table, err := parseContents(data)
	if err != nil {
		return tableOfContents{}, r.damagedHead("%s: %v", contentsName, err)
	}
	for i, listed := range table.entries[:len(listedHead)] {
		if read := r.head[i]; listed.Digest != read.Digest || listed.Size != read.Size {
			return tableOfContents{}, r.damagedHead("%s does not match its digest", listed.Name)
		}
	}
	r.Contents = data
	return table, nil
}

// readHeadFile reads the next file, which must have the given name, and adds it to r.head.
func (r *Reader) readHeadFile(archive *tar.Reader, name string) ([]byte, error) {
	header, err := r.nextFile(archive)
	isExpected := err == nil && header.Name == name
	if name == layoutName && !isExpected {
		return nil, hint.Errorf("%s %w", r.Name, ErrNotBundle).
			WithFix(giveBundleFix + ", not compressed or packed again")
	}
	if err != nil {
		return nil, r.unreadableHead(name, err)
	}
	if !isExpected {
		return nil, r.misplaced(header.Name, name)
	}
	if header.Size > MaxHead {
		return nil, r.damagedHead("%s claims %d bytes (the limit is %d MiB)", name, header.Size, MaxHead/mebibyte)
	}
	data, err := io.ReadAll(archive)
	if err != nil {
		return nil, r.unreadableHead(name, err)
	}
	entry := headEntry(name, data)
	entry.Data = nil // only its place and its digest are needed later
	r.head = append(r.head, entry)
	return data, nil
}

// setEntries places the manifests and blobs after the head.
func (r *Reader) setEntries(entries []Entry) {
	headEnd := assignOffsets(r.head, 0)
	r.Size = assignOffsets(entries, headEnd) + trailerSize
	r.Entries = entries
	r.byDigest = make(map[digest.Digest]int, len(entries))
	for i, entry := range entries {
		r.byDigest[entry.Digest] = i
	}
}

// misplaced is the error for a file that stands where another belongs. Up to the record, the tar may well be some
// other tool's OCI layout.
func (r *Reader) misplaced(found, wanted string) error {
	cause := fmt.Sprintf("it has %.100q where %s belongs", found, wanted)
	if slices.Contains(listedHead, wanted) {
		return hint.Errorf("%s %w: %s", r.Name, ErrNotBundle, cause).WithFix(giveBundleFix)
	}
	return r.damagedHead("%s", cause)
}

func (r *Reader) unreadableHead(name string, err error) error {
	if endedEarly(err) {
		return r.damagedHead("the file is cut short in %s", name)
	}
	return r.damagedHead("%v", err)
}

func (r *Reader) damagedHead(format string, args ...any) error {
	return hint.Errorf("the head of %s is damaged: %s", r.Name, fmt.Sprintf(format, args...)).WithFix(copyAgainFix)
}
