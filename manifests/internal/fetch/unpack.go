package fetch

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Limits on a commit or an artifact. The largest repositories of manifests in use are a tenth of this.
const (
	maxUnpacked = 1 << 30
	maxEntries  = 200_000
)

// unpack writes the files of a tar, which may be gzipped, into a new folder.
func (c *cache) unpack(archive entry) (string, error) {
	folder, err := c.newFolder()
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", err
	}
	defer root.Close()
	file, err := os.Open(archive.path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := unzipped(bufio.NewReader(file))
	if err != nil {
		return "", err
	}

	u := &unpacker{root: root, links: map[string]string{}}
	if err := u.writeAll(tar.NewReader(content)); err != nil {
		return "", fmt.Errorf("cannot unpack it: %w", err)
	}
	u.makeLinks()
	return folder, nil
}

func unzipped(content *bufio.Reader) (io.Reader, error) {
	if magic, _ := content.Peek(2); string(magic) != "\x1f\x8b" {
		return content, nil
	}
	return gzip.NewReader(content)
}

type unpacker struct {
	root  *os.Root
	size  int64
	links map[string]string // made last, so that nothing is written through one
}

func (u *unpacker) writeAll(entries *tar.Reader) error {
	for range maxEntries + 1 {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := u.write(header, entries); err != nil {
			return err
		}
	}
	return fmt.Errorf("it has more than the limit of %d entries", maxEntries)
}

func (u *unpacker) write(header *tar.Header, content io.Reader) error {
	name := filepath.Clean(filepath.FromSlash(strings.TrimLeft(header.Name, "/")))
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the entry %q leads out of its folder", header.Name)
	}
	if u.size += min(header.Size, maxUnpacked+1); u.size > maxUnpacked {
		return fmt.Errorf("its files are larger than the limit of %d MiB", maxUnpacked>>20)
	}
	if err := u.root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return u.root.MkdirAll(name, 0o755)
	case tar.TypeSymlink:
		u.links[name] = header.Linkname
	case tar.TypeLink:
		return u.root.Link(filepath.FromSlash(header.Linkname), name)
	case tar.TypeReg:
		file, err := u.root.Create(name)
		if err != nil {
			return err
		}
		return errors.Join(copying(content)(file), file.Close())
	}
	return nil
}

// makeLinks leaves only the links that lead to something within the folder. Whoever needs another finds it missing.
func (u *unpacker) makeLinks() {
	for name, target := range u.links {
		_ = u.root.Symlink(target, name) // Windows lets few users make one
	}
	_ = fs.WalkDir(u.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return nil
		}
		if _, err := u.root.Stat(name); err != nil {
			_ = u.root.Remove(name)
		}
		return nil
	})
}
