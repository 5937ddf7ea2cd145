package layer

import (
	"archive/tar"
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// Folders are the headers of folders in the layers below, by absolute path.
type Folders map[string]*tar.Header

// Adding returns a tar of files, by absolute path, that any user can read. The same files give the same bytes.
func Adding(files map[string][]byte, below Folders) ([]byte, error) {
	var out bytes.Buffer
	w := &writer{archive: tar.NewWriter(&out), below: below, written: map[string]bool{"/": true}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := w.addFile(name, files[name]); err != nil {
			return nil, err
		}
	}
	err := w.archive.Close()
	return out.Bytes(), err
}

// Removing returns a tar that takes files and folders out of the layers below. Overlay file systems cannot remove
// and add one name in the same layer.
func Removing(names []string, below Folders) ([]byte, error) {
	whiteouts := map[string][]byte{}
	for _, name := range names {
		whiteouts[path.Join(path.Dir(name), whiteoutPrefix+path.Base(name))] = nil
	}
	return Adding(whiteouts, below)
}

type writer struct {
	archive *tar.Writer
	below   Folders
	written map[string]bool
}

func (w *writer) addFile(name string, content []byte) error {
	if err := w.addFolder(path.Dir(name)); err != nil {
		return err
	}
	header := &tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: 0o644, Size: int64(len(content))}
	if err := w.add(header); err != nil {
		return err
	}
	_, err := w.archive.Write(content)
	return err
}

// addFolder repeats the mode and the owner that a folder has below. A runtime takes them from the top layer that
// has anything in it, and would otherwise leave a /tmp that only root can write to.
func (w *writer) addFolder(name string) error {
	if w.written[name] {
		return nil
	}
	w.written[name] = true
	if err := w.addFolder(path.Dir(name)); err != nil {
		return err
	}
	header := &tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: 0o755}
	if older := w.below[name]; older != nil {
		header.Mode = older.Mode
		header.Uid = older.Uid
		header.Gid = older.Gid
	}
	return w.add(header)
}

func (w *writer) add(header *tar.Header) error {
	header.Name = strings.TrimPrefix(header.Name, "/")
	header.ModTime = time.Unix(0, 0)
	return w.archive.WriteHeader(header)
}
