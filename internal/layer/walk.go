package layer

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
)

// Visit is shown an entry, whose Name is an absolute path, and may read its content.
type Visit func(header *tar.Header, content io.Reader) error

// Walk visits what an image's layers leave, from the top layer down. It reads no further layer once those
// above have replaced the whole of the folder until.
func Walk(ctx context.Context, repository oci.Repository, image *oci.Manifest, until string, visit Visit) error {
	above := newChanges()
	for _, blob := range slices.Backward(image.Layers()) {
		w := &walk{above: above, own: newChanges(), visit: visit}
		if err := w.readBlob(ctx, repository, blob); err != nil {
			return fmt.Errorf("layer %s: %w", oci.Short(blob.Digest), err)
		}
		maps.Copy(above.taken, w.own.taken)
		maps.Copy(above.emptied, w.own.emptied)
		if above.isEmptied(until) {
			break
		}
	}
	return nil
}

// changes are what some layers do to those below them.
type changes struct {
	taken   map[string]bool // the paths that they write or remove
	emptied map[string]bool // the paths below which nothing older is left
}

func newChanges() changes { return changes{taken: map[string]bool{}, emptied: map[string]bool{}} }

func (c changes) hide(name string) bool { return c.taken[name] || c.isEmptied(path.Dir(name)) }

func (c changes) isEmptied(folder string) bool {
	for !c.emptied[folder] && folder != "/" {
		folder = path.Dir(folder)
	}
	return c.emptied[folder]
}

// walk reads one layer.
type walk struct {
	above, own changes
	visit      Visit
}

func (w *walk) readBlob(ctx context.Context, repository oci.Repository, descriptor v1.Descriptor) error {
	blob, err := oci.OpenBlob(ctx, repository, descriptor)
	if err != nil {
		return err
	}
	defer blob.Close()
	content, err := Decompress(blob)
	if err != nil {
		return err
	}
	defer content.Close()
	if err := w.readTar(ctx, tar.NewReader(content)); err != nil {
		return err
	}
	// The digest is checked at the end of the blob, which a tar may stop short of.
	_, err = io.Copy(io.Discard, content)
	return err
}

func (w *walk) readTar(ctx context.Context, archive *tar.Reader) error {
	for ctx.Err() == nil {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		header.Name = Path(header.Name)
		if err := w.readEntry(header, archive); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (w *walk) readEntry(header *tar.Header, content io.Reader) error {
	folder, base := path.Dir(header.Name), path.Base(header.Name)
	if base == opaqueMarker {
		w.own.emptied[folder] = true
		return nil
	}
	removed, isWhiteout := strings.CutPrefix(base, whiteoutPrefix)
	name := path.Join(folder, removed)
	w.own.taken[name] = true
	if isWhiteout || header.Typeflag != tar.TypeDir {
		w.own.emptied[name] = true
	}
	if isWhiteout || w.above.hide(name) {
		return nil
	}
	return w.visit(header, content)
}
