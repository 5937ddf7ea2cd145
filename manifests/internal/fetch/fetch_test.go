package fetch_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(hint.Text(err))
	}
	return value
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func fails(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(hint.Text(err), phrase) {
		t.Errorf("got the error %v, want one with %q", err, phrase)
	}
}

func read(folder, name string) string { return string(must(os.ReadFile(filepath.Join(folder, name)))) }

func newClient() *mirror.Client {
	return must(mirror.NewClient(mirror.ClientOptions{Isolated: true, FailFast: true}))
}

func newFetcher(t *testing.T, opts fetch.Options) *fetch.Fetcher {
	f := fetch.New(opts)
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func connected(t *testing.T) *fetch.Fetcher { return newFetcher(t, fetch.Options{Remote: newClient()}) }

func startRegistry(t *testing.T) *registrytest.Registry {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	registry := must(registrytest.Start(registrytest.Options{}))
	t.Cleanup(registry.Close)
	return registry
}

// inSite writes a bundle, and returns a Fetcher that has that, an empty cache and no network.
func inSite(t *testing.T, opts mirror.WriteOptions, packed ...fetch.Packed) *fetch.Fetcher {
	opts.Output = filepath.Join(t.TempDir(), "site.tar")
	for _, file := range packed {
		opts.Files = append(opts.Files, mirror.File{Source: file.Path, Name: file.Name, CopyOf: file.URL})
	}
	report := must(mirror.Write(t.Context(), newClient(), opts))
	bundle := must(mirror.Open(opts.Output))
	t.Cleanup(func() { _ = bundle.Close() })
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	return newFetcher(t, fetch.Options{
		InSite:  true,
		Mapping: must(ref.NewMapping("reg.site/k8s", "")),
		Bundles: record.Set{report.Record},
		Blobs:   mirror.Blobs{bundle},
	})
}

func TestAnArtifactCrosses(t *testing.T) {
	registry := startRegistry(t)
	for _, tag := range []string{"1.0.0", "1.1.0", "1.2.0-rc.1", "2.0.0"} {
		must(registry.PushFiles("acme/config", tag, map[string]string{"deploy/version": tag}))
	}
	address := fetch.ArtifactAddress{Repository: "oci://" + registry.Host + "/acme/config", Range: "1.x"}
	name := must(connected(t).ResolveArtifact(t.Context(), address))
	equal(t, "tag", name.Tag, "1.1.0")

	site := inSite(t, mirror.WriteOptions{Needs: []record.Need{{Ref: name}}})
	rewritten := "oci://reg.site/k8s/" + ref.HostPath(registry.Host) + "/acme/config"
	for _, address.Repository = range []string{address.Repository, rewritten} {
		name := must(site.ResolveArtifact(t.Context(), address))
		equal(t, address.Repository, read(must(site.Artifact(t.Context(), name, "")), "deploy/version"), "1.1.0")
	}
}

func TestAnArtifactStaysInItsFolder(t *testing.T) {
	registry := startRegistry(t)
	must(registry.PushFiles("acme/config", "v1", map[string]string{"../outside": "text"}))
	_, err := connected(t).Artifact(t.Context(), must(ref.Parse(registry.Host+"/acme/config:v1")), "")
	fails(t, err, "leads out of its folder")
}

func TestADownloadCrosses(t *testing.T) {
	address := scantest.NewServer(t).File("v1/install.yaml", "kind: Pod\n") + "?token=secret"
	f := connected(t)
	file := must(f.File(t.Context(), address))
	packed := must(f.Pack(t.Context(), nil, []*fetch.File{file}))
	if named := packed[0].Name + packed[0].URL; strings.Contains(named, "secret") {
		t.Errorf("the query shows in %s", named)
	}

	site := inSite(t, mirror.WriteOptions{}, packed...)
	carried := must(site.File(t.Context(), address))
	equal(t, "content", string(carried.Data), "kind: Pod\n")
	equal(t, "lacked", site.LacksFile(carried), false)
	_, err := site.File(t.Context(), address+"2")
	fails(t, err, "may not use the network")
}
