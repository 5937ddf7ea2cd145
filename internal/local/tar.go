package local

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"sync"

	"github.com/airgap-tools/airgap/internal/oci"
)

const (
	// maxEntries is room for thousands of images.
	maxEntries = 1_000_000
	// maxKept bounds the JSON that stays in memory. The rest is read again when it is needed.
	maxKept = 64 << 20
)

var errCutShort = errors.New("it is cut short")

// tarFiles are the files in a tar. A compressed one is quick only if they are read in their order.
type tarFiles struct {
	path       string
	compressed bool
	entries    map[string]tarEntry
	kept       int64

	mu   sync.Mutex
	idle *stream // where the last read of a compressed tar has ended
}

type tarEntry struct {
	offset, size int64
	// start is the file's first bytes, or all of them if it is JSON.
	start []byte
	// link is the entry that has the content, if this one has none. Docker saves a repeated layer so.
	link string
}

func readTar(ctx context.Context, name string) (*tarFiles, error) {
	source, err := openStream(name)
	if err != nil {
		return nil, err
	}
	defer source.close()
	t := &tarFiles{path: name, compressed: source.isCompressed(), entries: map[string]tarEntry{}}
	reader := tar.NewReader(source.content())
	for len(t.entries) < maxEntries {
		switch err := cmp.Or(ctx.Err(), t.readEntry(reader, source)); {
		case errors.Is(err, io.EOF):
			return t, nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, errCutShort
		case err != nil:
			return nil, err
		}
	}
	return nil, fmt.Errorf("it has more files than the limit of %d", maxEntries)
}

func (t *tarFiles) readEntry(reader *tar.Reader, source *stream) error {
	header, err := reader.Next()
	if err != nil {
		return err
	}
	name := path.Clean(header.Name)
	switch header.Typeflag {
	case tar.TypeSymlink:
		t.entries[name] = tarEntry{link: path.Join(path.Dir(name), header.Linkname)}
	case tar.TypeLink:
		t.entries[name] = tarEntry{link: path.Clean(header.Linkname)}
	case tar.TypeReg:
		entry := tarEntry{size: header.Size}
		entry.offset, err = source.offset()
		if err != nil {
			return err
		}
		entry.start, err = t.readStart(reader, header.Size)
		t.entries[name] = entry
	}
	return err
}

func (t *tarFiles) readStart(content io.Reader, size int64) ([]byte, error) {
	start := make([]byte, min(size, magicLength))
	if _, err := io.ReadFull(content, start); err != nil {
		return nil, err
	}
	isJSON := bytes.IndexAny(start, "{[") == 0
	if !isJSON || size > oci.MaxConfig || t.kept+size > maxKept {
		return start, nil
	}
	t.kept += size
	rest, err := io.ReadAll(content)
	return append(start, rest...), err
}

func (t *tarFiles) entry(name string) (tarEntry, bool) {
	entry, exists := t.entries[path.Clean(name)]
	if entry.link != "" {
		entry, exists = t.entries[entry.link]
	}
	return entry, exists && entry.link == ""
}

func (t *tarFiles) size(name string) (int64, bool) {
	entry, exists := t.entry(name)
	return entry.size, exists
}

func (t *tarFiles) open(name string, from, to int64) (io.ReadCloser, error) {
	entry, _ := t.entry(name)
	to = min(to, entry.size)
	from = min(from, to)
	if to <= int64(len(entry.start)) {
		return io.NopCloser(bytes.NewReader(entry.start[from:to])), nil
	}
	if !t.compressed {
		return openSection(t.path, entry.offset+from, entry.offset+to)
	}
	source, err := t.streamAt(entry.offset + from)
	if err != nil {
		return nil, err
	}
	return &streamSection{Reader: io.LimitReader(source, to-from), files: t, source: source}, nil
}

// streamAt goes on from the last read if it can, and else starts again.
func (t *tarFiles) streamAt(offset int64) (source *stream, err error) {
	source = t.swapIdle(nil)
	if source == nil || source.position > offset {
		source.close()
		source, err = openStream(t.path)
		if err != nil {
			return nil, err
		}
	}
	if _, err := io.CopyN(io.Discard, source.content(), offset-source.position); err != nil {
		source.close()
		return nil, err
	}
	return source, nil
}

func (t *tarFiles) swapIdle(next *stream) *stream {
	t.mu.Lock()
	defer t.mu.Unlock()
	previous := t.idle
	t.idle = next
	return previous
}

func (t *tarFiles) close() { t.swapIdle(nil).close() }

// streamSection is a part of a compressed tar.
type streamSection struct {
	io.Reader
	files  *tarFiles
	source *stream
}

// Close leaves the stream for the next read.
func (s *streamSection) Close() error {
	s.files.swapIdle(s.source).close()
	s.source = nil
	return nil
}
