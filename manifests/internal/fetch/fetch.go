// Package fetch gets what inputs name and do not hold: charts, OCI artifacts, Git commits and files at a URL.
//
// On the connected side it asks their sources. In the site it looks in the bundles first, then in the site's own
// servers. What it downloads is kept in the user's cache by digest, but a name is always resolved afresh.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"sync"
	"time"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// patience is how long a source may stay silent or keep failing. A checkout may name dozens of them.
const patience = 20 * time.Second

var (
	errOffline  = errors.New("this scan may not use the network")
	errTooLarge = errors.New("it is larger than the limit")
)

// Remote reads registries and web servers.
type Remote interface {
	oci.Source
	Download(ctx context.Context, url string) (io.ReadCloser, error)
}

// Blobs reads what bundles hold.
type Blobs interface {
	// Blob opens a manifest, a layer or a file by its digest.
	Blob(ctx context.Context, digest string) (io.ReadCloser, error)
}

// Options are those of manifests.Options, which describes them.
type Options struct {
	Remote    Remote
	Mapping   *ref.Mapping
	GitServer string
	Bundles   record.Set
	Blobs     Blobs
	InSite    bool
	Site      oci.Source
	Locked    map[string]string
}

// Fetcher fetches each thing once, and remembers failures too. It is safe for concurrent use.
type Fetcher struct {
	opts      Options
	cache     *cache
	helmRepos func() []helmRepository

	charts       memo[ChartAddress, *Chart]
	blobs        memo[string, entry]
	indexes      memo[string, index]
	tags         memo[string, []string]
	artifacts    memo[string, string]
	provenances  memo[ref.Ref, []byte]
	files        memo[string, *File]
	repositories memo[string, *repository]
	commits      memo[commitKey, *Commit]
	trees        memo[string, tree]

	mu       sync.Mutex
	down     map[string]error  // by host
	resolved map[string]string // what each range and revision has come to
	// What has been fetched so far, which an address in the site may stand for.
	seenCharts  []*Chart
	seenNames   []ref.Ref
	seenCommits []*Commit
}

// New returns a Fetcher. It touches neither the network nor the disk.
func New(opts Options) *Fetcher {
	return &Fetcher{
		opts:      opts,
		cache:     &cache{},
		helmRepos: sync.OnceValue(readHelmRepositories),
		down:      map[string]error{},
		resolved:  map[string]string{},
	}
}

// Close removes the folders that the Fetcher has returned.
func (f *Fetcher) Close() error { return f.cache.close() }

// Resolved returns what each range and revision has come to, as Options.Locked takes it.
func (f *Fetcher) Resolved() map[string]string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return maps.Clone(f.resolved)
}

// Resolve answers a question whose answer changes with time: from the lock, if there is one.
func (f *Fetcher) Resolve(question string, ask func() (string, error)) (answer string, err error) {
	answer, isLocked := f.opts.Locked[question]
	if !isLocked {
		if answer, err = ask(); err != nil {
			return "", err
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.resolved[question] = answer
	return answer, nil
}

// contact runs a request to a host, unless an earlier one has found it out of reach.
func contact[T any](ctx context.Context, f *Fetcher, host string, request func(context.Context) (T, error)) (T, error) {
	var none T
	if f.opts.Remote == nil {
		return none, errOffline
	}
	f.mu.Lock()
	err := f.down[host]
	f.mu.Unlock()
	if err != nil {
		return none, err
	}

	result, err := request(oci.WithPatience(ctx, patience))
	if failure, ok := errors.AsType[oci.Failure](err); ok && failure.Silence() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.down[host] = failure
		return none, failure
	}
	return result, err
}

// memo keeps the result of one call for each key. The zero value is ready for use.
type memo[K comparable, V any] struct{ calls sync.Map }

func (m *memo[K, V]) get(key K, call func() (V, error)) (V, error) {
	once, _ := m.calls.LoadOrStore(key, sync.OnceValues(call))
	return once.(func() (V, error))()
}

// copyAtMost is io.Copy that fails once more than limit bytes have come.
func copyAtMost(to io.Writer, from io.Reader, limit int64) error {
	n, err := io.Copy(to, io.LimitReader(from, limit+1))
	if n > limit {
		return fmt.Errorf("%w of %d MiB", errTooLarge, limit>>20)
	}
	return err
}
