package fetch

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/opencontainers/go-digest"
)

// abandonedAfter is the age at which a work folder is taken to be that of a run which was killed.
const abandonedAfter = 24 * time.Hour

// cache is the user's cache. An entry is written in the run's own work folder and then renamed, and is checked
// each time that it is used. So no run sees half of one, and none needs a lock.
//
//	blobs/HEX    content, by its SHA-256
//	derived/HEX  the digest of the blob that was worked out from something, by the SHA-256 of its description
//	work/RUN     what one run has unpacked
type cache struct {
	once       sync.Once
	root, work string
	err        error
}

func newCache() *cache { return &cache{} }

// open makes the work folder. With no cache that can be written, the entries go there too, and last for the run.
func (c *cache) open() error {
	c.once.Do(func() {
		if c.openUsers() != nil {
			c.work, c.err = os.MkdirTemp("", "airgap-")
			c.root = c.work
		}
	})
	return c.err
}

func (c *cache) openUsers() error {
	base, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	c.root = filepath.Join(base, "airgap")
	runs := filepath.Join(c.root, "work")
	if err := os.MkdirAll(runs, 0o700); err != nil {
		return err
	}
	removeAbandoned(runs)
	c.work, err = os.MkdirTemp(runs, "")
	return err
}

func removeAbandoned(runs string) {
	entries, _ := os.ReadDir(runs)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(runs, entry.Name())) // the next run tries again
		}
	}
}

func (c *cache) close() error {
	c.once.Do(func() { c.err = os.ErrClosed })
	return os.RemoveAll(c.work)
}

// newFolder returns an empty folder that lasts for the run.
func (c *cache) newFolder() (string, error) {
	if err := c.open(); err != nil {
		return "", err
	}
	return os.MkdirTemp(c.work, "")
}

// entry is a file, and the digest of its content.
type entry struct {
	path   string
	digest digest.Digest
}

// spool writes a file that lasts for the run.
func (c *cache) spool(write func(io.Writer) error) (entry, error) {
	if err := c.open(); err != nil {
		return entry{}, err
	}
	file, err := os.CreateTemp(c.work, "")
	if err != nil {
		return entry{}, err
	}
	digester := digest.SHA256.Digester()
	err = write(io.MultiWriter(file, digester.Hash()))
	return entry{file.Name(), digester.Digest()}, errors.Join(err, file.Close())
}

// blob returns the content with a digest. If the cache lacks it, or the digest is "", write is asked for it.
// The caller must see that the result has the digest.
func (c *cache) blob(want digest.Digest, write func(io.Writer) error) (entry, error) {
	if found, ok := c.find(want); ok {
		return found, nil
	}
	written, err := c.spool(write)
	if err != nil {
		return entry{}, err
	}
	written.path = c.keep(written.path, "blobs", written.digest)
	return written, nil
}

// derived is blob for content whose digest is not known. The description must settle that content for ever.
func (c *cache) derived(description string, write func(io.Writer) error) (entry, error) {
	if err := c.open(); err != nil {
		return entry{}, err
	}
	key := digest.FromString(description)
	noted, _ := os.ReadFile(filepath.Join(c.root, "derived", key.Encoded())) // with no note, there is no entry
	blob, err := c.blob(digest.Digest(noted), write)
	if err != nil || blob.digest == digest.Digest(noted) {
		return blob, err
	}
	if note, err := c.spool(copying(bytes.NewReader([]byte(blob.digest)))); err == nil {
		c.keep(note.path, "derived", key)
	}
	return blob, nil
}

func (c *cache) find(want digest.Digest) (entry, bool) {
	if want.Validate() != nil || c.open() != nil {
		return entry{}, false
	}
	file, err := os.Open(filepath.Join(c.root, "blobs", want.Encoded()))
	if err != nil {
		return entry{}, false
	}
	defer file.Close()
	got, err := digest.SHA256.FromReader(file)
	return entry{file.Name(), want}, err == nil && got == want
}

// keep moves a file into the cache, if it can, and returns where the file is.
func (c *cache) keep(file, folder string, name digest.Digest) string {
	kept := filepath.Join(c.root, folder, name.Encoded())
	if os.MkdirAll(filepath.Dir(kept), 0o700) != nil || os.Rename(file, kept) != nil {
		return file
	}
	return kept
}

func copying(from io.Reader) func(io.Writer) error {
	return func(to io.Writer) error {
		_, err := io.Copy(to, from)
		return err
	}
}

// NewFolder returns an empty folder that lasts until Close.
func (f *Fetcher) NewFolder() (string, error) { return f.cache.newFolder() }
