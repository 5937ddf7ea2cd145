package mirror_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// trip is a source registry, a folder for bundles, and the steps of a crossing.
type trip struct {
	*testing.T
	source *registrytest.Registry
	dir    string
	client mirror.ClientOptions

	mu       sync.Mutex
	warnings []string
}

func newTrip(t *testing.T, opts ...registrytest.Options) *trip {
	t.Parallel()
	source := start(t, append(opts, registrytest.Options{})[0])
	tr := &trip{T: t, source: source, dir: t.TempDir()}
	tr.client.SourceMirrors = []string{"*=" + source.Host}
	if source.AuthFile != "" {
		tr.client.AuthFiles = []string{source.AuthFile}
	}
	tr.client.OnWait = tr.warn
	return tr
}

func (tr *trip) warn(message string) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	tr.warnings = append(tr.warnings, message)
}

func (tr *trip) warned(phrase string) {
	tr.Helper()
	if all := strings.Join(tr.warnings, "\n"); !strings.Contains(all, phrase) {
		tr.Errorf("no warning has %q:\n%s", phrase, all)
	}
}

func layer(seed string, size int) registrytest.Layer {
	return registrytest.Layer{Seed: seed, Size: size}
}

func digestOf(l registrytest.Layer) string { return digest.FromBytes(l.Bytes()).String() }

func (tr *trip) seed(image string, layers ...registrytest.Layer) string {
	return must(tr.source.Seed(image, registrytest.Image{Layers: layers}))
}

func (tr *trip) path(file string) string { return filepath.Join(tr.dir, file) }

func needs(images ...string) (all []record.Need) {
	for i, image := range images {
		origin := record.Origin{File: "list", Line: i + 1, Rule: "list"}
		all = append(all, record.Need{Ref: name(image), Origins: []record.Origin{origin}})
	}
	return all
}

func platforms(specs ...string) (all []record.Platform) {
	for _, spec := range specs {
		all = append(all, must(record.ParsePlatform(spec)))
	}
	return all
}

func (tr *trip) writeWith(
	ctx context.Context, file string, opts mirror.WriteOptions, images ...string,
) (*mirror.WriteReport, error) {
	opts.Output = tr.path(file)
	opts.Needs = append(opts.Needs, needs(images...)...)
	opts.OnWarn = tr.warn
	return mirror.Write(ctx, newClient(tr.client), opts)
}

func (tr *trip) write(file string, opts mirror.WriteOptions, images ...string) (*mirror.WriteReport, error) {
	return tr.writeWith(tr.Context(), file, opts, images...)
}

func (tr *trip) open(files ...string) (bundles []*mirror.Bundle) {
	for _, file := range files {
		b, err := mirror.Open(tr.path(file))
		check(tr, err)
		tr.Cleanup(func() { b.Close() })
		bundles = append(bundles, b)
	}
	return bundles
}

func (tr *trip) verify(files ...string) error {
	_, err := mirror.Verify(tr.Context(), tr.open(files...), nil)
	return err
}

func (tr *trip) loadBundles(
	site *registrytest.Registry, opts mirror.LoadOptions, bundles ...*mirror.Bundle,
) (*mirror.LoadReport, error) {
	client := mirror.ClientOptions{
		OnWait:   tr.warn,
		Stall:    tr.client.Stall,
		Patience: tr.client.Patience,
		Jobs:     tr.client.Jobs,
	}
	if site.AuthFile != "" {
		client.AuthFiles = []string{site.AuthFile}
	}
	opts.OnWarn = tr.warn
	if opts.Mapping == nil {
		opts.Mapping = must(ref.NewMapping(site.Host, ""))
	}
	return mirror.Load(tr.Context(), newClient(client), bundles, opts)
}

func (tr *trip) load(
	site *registrytest.Registry, opts mirror.LoadOptions, files ...string,
) (*mirror.LoadReport, error) {
	return tr.loadBundles(site, opts, tr.open(files...)...)
}

func (tr *trip) site(opts ...registrytest.Options) *registrytest.Registry {
	return start(tr, append(opts, registrytest.Options{})[0])
}

// pullable checks that a registry has an image with the given digest, by bundling it from there.
func (tr *trip) pullable(host, image, want string, specs ...string) {
	tr.Helper()
	opts := mirror.WriteOptions{
		Output:       filepath.Join(tr.TempDir(), "pulled.tar"),
		Needs:        needs(image),
		Platforms:    platforms(specs...),
		Sparse:       specs != nil,
		NoSignatures: true,
	}
	client := newClient(mirror.ClientOptions{SourceMirrors: []string{"*=" + host}})
	report, err := mirror.Write(tr.Context(), client, opts)
	check(tr, err)
	if got := report.Images[0].SourceDigest; got != want {
		tr.Errorf("%s has the digest %s, want %s", image, got, want)
	}
}

func (tr *trip) read(file string) []byte { return must(os.ReadFile(tr.path(file))) }

func (tr *trip) put(file string, data []byte) { check(tr, os.WriteFile(tr.path(file), data, 0o600)) }

func (tr *trip) files() (names []string) {
	for _, entry := range must(os.ReadDir(tr.dir)) {
		names = append(names, entry.Name())
	}
	return names
}

// only returns the options that bundle some platforms alone.
func only(specs ...string) mirror.WriteOptions {
	return mirror.WriteOptions{Platforms: platforms(specs...)}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func count(requests []string, parts ...string) (n int) {
next:
	for _, request := range requests {
		for _, part := range parts {
			if !strings.Contains(request, part) {
				continue next
			}
		}
		n++
	}
	return n
}
