package fetch

import (
	"bytes"
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Lacks reports whether bundles were given, and loading them would not bring a chart to its name in the site.
func (f *Fetcher) Lacks(chart *Chart) bool {
	if len(f.opts.Bundles) == 0 || f.inSitesRegistry(chart.Ref) {
		return false
	}
	_, bundled := f.bundled(chart.Ref).manifests[chart.Ref.Version()]
	return !bundled
}

// LacksCommit reports whether bundles were given, and a commit has come from neither them nor the site's server.
func (f *Fetcher) LacksCommit(commit *Commit) bool {
	return len(f.opts.Bundles) > 0 && f.opts.InSite && commit.address.host != "" && !commit.from.inSite
}

// LacksFile reports whether bundles were given, and a file has not come from them.
func (f *Fetcher) LacksFile(file *File) bool {
	return len(f.opts.Bundles) > 0 && f.opts.InSite && !file.bundled
}

// bundledRepository is what the bundles hold under one source's name, as the site has it once they are loaded.
type bundledRepository struct {
	f         *Fetcher
	manifests map[string]string // digests, by tag and by digest
}

func (f *Fetcher) bundled(source ref.Ref) *bundledRepository {
	r := &bundledRepository{f: f, manifests: map[string]string{}}
	add := func(name ref.Ref, manifest string) {
		if name.Repository() != source.Repository() {
			return
		}
		r.manifests[manifest] = manifest
		pinYields := name.Digest != "" && r.manifests[name.Tag] != ""
		if name.Tag != "" && !pinYields {
			r.manifests[name.Tag] = manifest
		}
	}
	for _, rec := range f.opts.Bundles {
		for _, image := range rec.Images {
			add(image.Ref, image.Digest)
		}
		for _, chart := range rec.Charts {
			add(chart.Ref, chart.Manifest)
			add(f.shortName(chart), chart.Manifest)
		}
	}
	return r
}

// shortName returns REGISTRY/charts/NAME:VERSION, or the zero Ref.
func (f *Fetcher) shortName(chart record.Chart) ref.Ref {
	if f.opts.Mapping == nil {
		return ref.Ref{}
	}
	name, _ := f.opts.Mapping.Chart(chart.Name, chart.Tag())
	return name
}

func (r *bundledRepository) tags() []string {
	isDigest := func(key string) bool { return r.manifests[key] == key }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.manifests)), isDigest)
}

func (r *bundledRepository) Resolve(ctx context.Context, tagOrDigest string) (v1.Descriptor, error) {
	return oci.ResolveByReading(ctx, r, tagOrDigest)
}

func (r *bundledRepository) Manifest(ctx context.Context, tagOrDigest string) (*oci.Manifest, error) {
	want, ok := r.manifests[tagOrDigest]
	if !ok {
		return nil, oci.ErrNotFound
	}
	var raw bytes.Buffer
	if err := r.f.copyBundled(ctx, &raw, want, oci.MaxManifest); err != nil {
		return nil, err
	}
	return oci.Parse(raw.Bytes(), digest.Digest(want))
}

// Open reads a whole blob, which is all that this package asks for.
func (r *bundledRepository) Open(ctx context.Context, blob v1.Descriptor, _, _ int64) (io.ReadCloser, error) {
	return r.f.openBundled(ctx, blob.Digest.String())
}

func (f *Fetcher) openBundled(ctx context.Context, blob string) (io.ReadCloser, error) {
	if f.opts.Blobs == nil {
		return nil, oci.ErrNotFound
	}
	return f.opts.Blobs.Blob(ctx, blob)
}

func (f *Fetcher) copyBundled(ctx context.Context, to io.Writer, blob string, limit int64) error {
	body, err := f.openBundled(ctx, blob)
	if err != nil {
		return err
	}
	defer body.Close()
	return copyAtMost(to, body, limit)
}

// bundledFrom returns the name of the newest bundled chart that came from an address.
func (f *Fetcher) bundledFrom(address string) (ref.Ref, bool) {
	for _, chart := range slices.Backward(f.opts.Bundles.Charts()) {
		if chart.Source == redact.Address(address) && chart.Fetched() {
			return chart.Ref, f.opts.InSite
		}
	}
	return ref.Ref{}, false
}

// bundledFiles returns the carried files of a name, oldest first. Outside the site there are none.
func (f *Fetcher) bundledFiles(name string) []record.File {
	var files []record.File
	for _, rec := range f.opts.Bundles {
		for _, file := range rec.Files {
			if isSameName(file.Name, name) && f.opts.InSite {
				files = append(files, file)
			}
		}
	}
	return files
}

// isSameName compares the names of carried files. Letter case does not count in the address of a Git repository.
func isSameName(a, b string) bool {
	return a == b || strings.HasPrefix(a, "git/") && strings.EqualFold(a, b)
}
