package fetch

import (
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/opencontainers/go-digest"

	usercache "github.com/airgap-tools/airgap/internal/cache"
)

// abandonedAfter is the age at which a work folder is taken to be that of a run which was killed.
const abandonedAfter = 24 * time.Hour

// cache is this package's part of the user's cache. An entry is checked each time that it is used, and a blob is
// written in the run's own work folder and then renamed. So no run needs a lock.
//
//	blobs/HEX    content, by its SHA-256
//	derived/HEX  the digest of the blob that was worked out from something, by the SHA-256 of its description
//	work/RUN     what one run has unpacked
type cache struct {
	once sync.Once
	root usercache.Dir
	work string
	err  error
}

// open makes the work folder. With no cache that can be written, the entries go there too, and last for the run.
func (c *cache) open() error {
	c.once.Do(func() {
		c.root = usercache.Default()
		if runs := c.root.Sub("work"); runs.Make() {
			runs.RemoveOlderThan(abandonedAfter)
			c.root.Prune()
			c.work, _ = os.MkdirTemp(string(runs), "")
		}
		if c.work == "" {
			c.work, c.err = os.MkdirTemp("", "airgap-")
			c.root = usercache.Dir(c.work)
		}
	})
	return c.err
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
	blobs := c.root.Sub("blobs")
	if kept := blobs.Path(written.digest.Encoded()); blobs.Make() && os.Rename(written.path, kept) == nil {
		written.path = kept
	}
	return written, nil
}

// derived is blob for content whose digest is not known. The description must settle that content for ever.
func (c *cache) derived(description string, write func(io.Writer) error) (entry, error) {
	if err := c.open(); err != nil {
		return entry{}, err
	}
	notes := c.root.Sub("derived")
	key := digest.FromString(description).Encoded()
	noted := digest.Digest(notes.Read(key))
	blob, err := c.blob(noted, write)
	if err == nil && blob.digest != noted {
		notes.Write(key, []byte(blob.digest))
	}
	return blob, err
}

func (c *cache) find(want digest.Digest) (entry, bool) {
	if want.Validate() != nil || c.open() != nil {
		return entry{}, false
	}
	blobs := c.root.Sub("blobs")
	blobs.Use(want.Encoded())
	file, err := os.Open(blobs.Path(want.Encoded()))
	if err != nil {
		return entry{}, false
	}
	defer file.Close()
	got, err := digest.SHA256.FromReader(file)
	return entry{file.Name(), want}, err == nil && got == want
}

func copying(from io.Reader) func(io.Writer) error {
	return func(to io.Writer) error {
		_, err := io.Copy(to, from)
		return err
	}
}

// NewFolder returns an empty folder that lasts until Close.
func (f *Fetcher) NewFolder() (string, error) { return f.cache.newFolder() }
