package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// maxProvenance is far above a Chart.yaml and its signature.
const maxProvenance = 1 << 20

// pinnedPrefix is where a commit that only its hash names gets a branch, since a server keeps no other.
const pinnedPrefix = branchPrefix + "pinned/"

// packOptions leave nothing to chance, to the user's settings or to how the server had packed the objects.
var packOptions = []string{
	"pack-objects", "--revs", "--stdout", "--quiet", "--delta-base-offset", "--no-reuse-object",
	"--no-use-bitmap-index", "--threads=1", "--window=10", "--depth=50", "--compression=6",
}

// Packed is a file to carry, which lasts until Close.
type Packed struct {
	Name string // in the bundle
	URL  string
	Path string
}

// Pack returns a Git bundle for each repository, and a file for each download.
func (f *Fetcher) Pack(ctx context.Context, commits []*Commit, downloads []*File) ([]Packed, error) {
	byRepository := map[string][]*Commit{}
	for _, commit := range commits {
		if isRemote := commit.address.host != ""; isRemote {
			byRepository[commit.address.identity()] = append(byRepository[commit.address.identity()], commit)
		}
	}
	packed := map[string]Packed{}
	for _, same := range byRepository {
		first := slices.MinFunc(same, func(a, b *Commit) int { return cmp.Compare(a.Repository, b.Repository) })
		bundle, err := f.gitBundle(ctx, first.from, refsToCarry(same))
		if err != nil {
			return nil, fmt.Errorf("cannot carry the Git repository %s: %w", first.Repository, err)
		}
		name := first.address.bundleName()
		packed[name] = Packed{Name: name, URL: first.Repository, Path: bundle.path}
	}
	for _, file := range downloads {
		spooled, err := f.cache.spool(copying(bytes.NewReader(file.Data)))
		if err != nil {
			return nil, err
		}
		packed[file.Name] = Packed{Name: file.Name, URL: file.URL, Path: spooled.path}
	}
	return slices.Collect(maps.Values(packed)), nil
}

// refsToCarry returns the refs that the installers will ask the site's server for, with their objects.
func refsToCarry(commits []*Commit) map[string]string {
	refs := map[string]string{}
	for _, commit := range commits {
		if len(commit.target.refs) == 0 {
			refs[pinnedPrefix+commit.Hash] = commit.Hash
		}
		for _, wanted := range []target{commit.target, commit.branch} {
			for _, name := range wanted.refs {
				refs[name] = wanted.object
			}
		}
	}
	return refs
}

// gitBundle writes the header itself, since 'git bundle' takes no options for the pack.
func (f *Fetcher) gitBundle(ctx context.Context, from *repository, refs map[string]string) (entry, error) {
	header := "# v2 git bundle\n"
	var objects []string
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		header += refs[name] + " " + name + "\n"
		objects = append(objects, refs[name])
	}
	return f.cache.derived(header, func(to io.Writer) error {
		for _, object := range objects {
			if _, err := from.fetch(ctx, object, true); err != nil {
				return err
			}
		}
		if from.isShallow() {
			return hint.Errorf("its server has only a part of the history").WithFix("name a full clone of it")
		}
		if _, err := io.WriteString(to, header+"\n"); err != nil {
			return err
		}
		return from.local.pipe(ctx, strings.NewReader(strings.Join(objects, "\n")+"\n"), to, packOptions...)
	})
}

// Provenance returns the .prov file beside the archive of a chart that has been fetched, or nil if there is none.
func (f *Fetcher) Provenance(ctx context.Context, name ref.Ref) ([]byte, error) {
	chart := f.seenChart(func(chart *Chart) bool { return chart.Ref == name && chart.location != nil })
	if chart == nil {
		return nil, nil
	}
	data, err := f.provenances.get(name, func() ([]byte, error) {
		return f.lockedProvenance(ctx, "provenance "+name.String(), *chart.location)
	})
	if err != nil {
		const format = "cannot fetch the provenance of the chart %s (--no-signatures skips that): %w"
		return nil, fmt.Errorf(format, chart.Source, err)
	}
	return data, nil
}

func (f *Fetcher) lockedProvenance(ctx context.Context, question string, archive webFile) ([]byte, error) {
	const none = "none"
	var data []byte
	var err error
	if f.opts.Locked[question] != none {
		if data, err = f.downloadProvenance(ctx, archive); err != nil {
			return nil, err
		}
	}
	got := none
	if len(data) > 0 {
		got = digest.FromBytes(data).String()
	}
	if want, _ := f.Resolve(question, func() (string, error) { return got, nil }); got != want {
		return nil, hint.Errorf("it is not the one in the lock").WithFix("run without --locked to take the change")
	}
	return data, nil
}

func (f *Fetcher) downloadProvenance(ctx context.Context, location webFile) ([]byte, error) {
	location.url.Path += ".prov"
	location.url.RawPath = ""
	var data bytes.Buffer
	err := f.download(ctx, location, &data, maxProvenance)
	if oci.WantsLogin(err) {
		return nil, err
	}
	// Object stores answer 403 for what they lack, and some servers a page or the archive.
	isAbsent := oci.IsRefusal(err) || errors.Is(err, oci.ErrNotFound) || errors.Is(err, errTooLarge)
	if isAbsent || err == nil && !strings.HasPrefix(http.DetectContentType(data.Bytes()), "text/plain") {
		return nil, nil
	}
	return data.Bytes(), err
}
