package fetch

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
)

// repository is a place that git can fetch from, and what has been fetched from it.
type repository struct {
	location string
	refs     gitRefs
	inSite   bool

	mu    sync.Mutex // git allows one shallow fetch at a time
	local gitDir
}

func (f *Fetcher) remoteRepository(ctx context.Context, address gitAddress, inSite bool) (*repository, error) {
	return f.repositories.get(address.written, func() (*repository, error) {
		return contact(ctx, f, "the Git server "+address.host, func(ctx context.Context) (*repository, error) {
			return f.openRepository(ctx, address.written, inSite)
		})
	})
}

func (f *Fetcher) openRepository(ctx context.Context, location string, inSite bool) (*repository, error) {
	local, err := f.cache.newGitDir(ctx)
	if err != nil {
		return nil, err
	}
	soon, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	listed, err := local.run(soon, "ls-remote", "--symref", "--", location)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return nil, silentServer{}
	}
	if err != nil {
		return nil, err
	}
	return &repository{location: location, refs: parseRefs(listed), inSite: inSite, local: local}, nil
}

// silentServer is the oci.Failure of a Git server that keeps git waiting.
type silentServer struct{}

func (silentServer) Error() string { return "its server has not answered in " + patience.String() }
func (silentServer) Hint() string  { return "check the address, the firewall and git's proxy" }
func (silentServer) Refusal() bool { return false }
func (silentServer) Silence() bool { return true }

// bundledRepository joins a source's Git bundles, as pushing them one after another would.
func (f *Fetcher) bundledRepository(ctx context.Context, source gitAddress) (*repository, error) {
	return f.repositories.get("bundled "+source.identity(), func() (*repository, error) {
		files := f.bundledFiles(source.bundleName())
		if len(files) == 0 {
			return nil, oci.ErrNotFound
		}
		local, err := f.cache.newGitDir(ctx)
		if err != nil {
			return nil, err
		}
		joined := &repository{refs: parseRefs(""), inSite: true, local: local}
		for _, file := range slices.Compact(files) {
			// A delta leaves out a file that its base has.
			if err := f.unbundle(ctx, joined, file.Digest); err != nil && !errors.Is(err, oci.ErrNotFound) {
				return nil, err
			}
		}
		return joined, nil
	})
}

func (f *Fetcher) unbundle(ctx context.Context, into *repository, blob string) error {
	file, err := f.cache.spool(func(to io.Writer) error { return f.copyBundled(ctx, to, blob, oci.MaxBlob) })
	defer os.Remove(file.path)
	if err != nil {
		return err
	}
	listed, err := into.local.run(ctx, "bundle", "unbundle", file.path)
	for name, object := range parseRefs(strings.ReplaceAll(listed, " ", "\t")).objects {
		into.refs.objects[name] = object
	}
	return err
}

// fetch brings an object here, with its history or without, and returns its commit.
func (r *repository) fetch(ctx context.Context, object string, withHistory bool) (string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	commit, err := r.local.commitOf(ctx, object)
	if err == nil && (!withHistory || !r.isShallow()) {
		return commit, nil
	}
	var failure error
	for _, args := range r.ways(object, withHistory) {
		if _, failure = r.local.run(ctx, args...); failure != nil {
			continue
		}
		if commit, err := r.local.commitOf(ctx, object); err == nil {
			return commit, nil
		}
	}
	if failure != nil {
		return "", failure
	}
	return "", hint.Errorf("it has no commit %s", object).WithFix("check the commit")
}

// ways returns the commands that may fetch an object, the cheapest first. Dumb HTTP has no shallow fetch, and not
// every server gives a commit by its hash.
func (r *repository) ways(object string, withHistory bool) [][]string {
	if r.location == "" {
		return nil
	}
	command := func(option string, refspecs ...string) []string {
		return append([]string{"fetch", "--quiet", "--no-tags", option, "--", r.location}, refspecs...)
	}
	whole := "--force"
	if r.isShallow() {
		whole = "--unshallow"
	}
	one := object + ":refs/fetched/" + object
	ways := [][]string{
		command("--depth=1", one),
		command(whole, one),
		command(whole, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"),
	}
	if withHistory {
		return ways[1:]
	}
	return ways
}

func (r *repository) isShallow() bool {
	_, err := os.Stat(filepath.Join(string(r.local), "shallow"))
	return err == nil
}

// archive writes a commit's files as a tar.
func (r *repository) archive(ctx context.Context, want target, to io.Writer) error {
	commit, err := r.fetch(ctx, want.object, false)
	if err != nil {
		return err
	}
	out, in := io.Pipe()
	defer out.Close()
	go func() { in.CloseWithError(r.local.pipe(ctx, nil, in, "archive", "--format=tar", commit)) }()
	return copyAtMost(to, out, maxUnpacked)
}

// tree is a commit's files.
type tree struct{ commit, folder string }

func (c *cache) unpackTree(archive entry) (tree, error) {
	file, err := os.Open(archive.path)
	if err != nil {
		return tree{}, err
	}
	defer file.Close()
	first, err := tar.NewReader(file).Next()
	if err != nil {
		return tree{}, err
	}
	folder, err := c.unpack(archive)
	return tree{commit: first.PAXRecords["comment"], folder: folder}, err
}
