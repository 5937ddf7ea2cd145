package mirror_test

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// release returns a layer that differs from those of the program's other versions in a few bytes.
func release(program, version string) registrytest.Layer {
	return registrytest.Layer{Seed: program, Size: 400_000, Files: map[string]string{"version": version}}
}

func (tr *trip) patchesSince(files ...string) mirror.WriteOptions {
	opts := tr.since(files...)
	opts.Patch = true
	return opts
}

// newPatchedTrip returns a trip that has 1.tar, and 2.tar with a patch, and the digest of the patched image.
func newPatchedTrip(t *testing.T) (*trip, string) {
	tr := newTrip(t)
	tr.seed("quay.io/a/app:v1", release("app", "1"), layer("another", 300_000))
	must(tr.write("1.tar", mirror.WriteOptions{}, "quay.io/a/app:v1"))
	patched := tr.seed("quay.io/a/app:v2", release("app", "2"))
	tr.wantPatch(must(tr.write("2.tar", tr.patchesSince("1.tar"), "quay.io/a/app:v2")), release("app", "1"))
	return tr, patched
}

func (tr *trip) wantPatch(report *mirror.WriteReport, base registrytest.Layer) {
	tr.Helper()
	if len(report.Patches) != 1 || report.Patches[0].Base != digestOf(base) || report.Size > 30_000 {
		tr.Fatalf("the bundle has %d bytes and the patches %+v: %v", report.Size, report.Patches, tr.warnings)
	}
	equal(tr, "the record names the feature", slices.Contains(report.Requires, record.FeaturePatch), true)
	equal(tr, "the image has its saving", report.Images[0].Saved > 390_000, true)
}

func TestASiteNeedsOnlyItsRegistryForAPatch(t *testing.T) {
	tr, want := newPatchedTrip(t)
	site := tr.site()
	_, err := tr.load(site, mirror.LoadOptions{}, "2.tar")
	fails(t, err, "quay.io/a/app:v2 needs blobs", digestOf(release("app", "1")))
	equal(t, "writes without the base", count(site.Requests(), "/uploads/"), 0)

	must(tr.load(site, mirror.LoadOptions{}, "1.tar"))
	equal(t, "a dry run would change it", must(tr.load(site, mirror.LoadOptions{DryRun: true}, "2.tar")).Changed, true)
	must(tr.load(site, mirror.LoadOptions{}, "2.tar"))
	tr.pullable(site.Host, "quay.io/a/app:v2", want)
	equal(t, "changed again", must(tr.load(site, mirror.LoadOptions{}, "2.tar")).Changed, false)
}

func TestPatchesLoadFromAPipeAndFromVolumes(t *testing.T) {
	tr, want := newPatchedTrip(t)
	split := tr.patchesSince("1.tar")
	split.Split = 3000
	must(tr.write("split.tar", split, "quay.io/a/app:v2"))
	piped := must(mirror.OpenStream("pipe", bytes.NewReader(tr.read("2.tar"))))
	defer piped.Close()
	for _, update := range []*mirror.Bundle{piped, tr.open("split.tar")[0]} {
		site := tr.site()
		must(tr.load(site, mirror.LoadOptions{}, "1.tar"))
		must(tr.loadBundles(site, mirror.LoadOptions{}, update))
		tr.pullable(site.Host, "quay.io/a/app:v2", want)
	}
}

func TestEveryCommandTakesAPatchWithItsBase(t *testing.T) {
	tr, want := newPatchedTrip(t)
	equal(t, "what it relies on alone", len(must(mirror.Verify(t.Context(), tr.open("2.tar"), nil)).ReliesOn), 1)
	check(t, tr.verify("1.tar", "2.tar"))

	_, err := tr.serve(mirror.ServeOptions{}, "2.tar")
	fails(t, err, "quay.io/a/app:v2", "give the base")
	url := must(tr.serve(mirror.ServeOptions{}, "1.tar", "2.tar"))
	tr.pullable(strings.TrimPrefix(url, "http://"), "quay.io/a/app:v2", want)

	opts := mirror.ExtractImagesOptions{Output: tr.path("images.tar"), Only: []string{"*:v2"}}
	must(mirror.ExtractImages(t.Context(), tr.open("1.tar", "2.tar"), opts))
	equal(t, "the archive has the layer", bytes.Contains(tr.read("images.tar"), release("app", "2").Bytes()), true)
}

func TestAScanInTheSiteReadsAPatchedLayer(t *testing.T) {
	tr, _ := newPatchedTrip(t)
	body := must(mirror.Blobs(tr.open("1.tar", "2.tar")).Blob(t.Context(), digestOf(release("app", "2"))))
	defer body.Close()
	equal(t, "it is the layer", bytes.Equal(must(io.ReadAll(body)), release("app", "2").Bytes()), true)
}

func TestAPatchedUpdateIsTheBaseOfTheNext(t *testing.T) {
	tr, _ := newPatchedTrip(t)
	want := tr.seed("quay.io/a/app:v3", release("app", "3"))
	report := must(tr.write("3.tar", tr.patchesSince("2.tar"), "quay.io/a/app:v3"))
	equal(t, "patches", len(report.Patches), 1)

	check(t, tr.verify("1.tar", "2.tar", "3.tar"))
	together := tr.site()
	must(tr.load(together, mirror.LoadOptions{}, "3.tar", "2.tar", "1.tar"))
	tr.pullable(together.Host, "quay.io/a/app:v3", want)
}

func TestTheCacheHasABaseThatUpstreamHasDeleted(t *testing.T) {
	tr := newTrip(t)
	tr.client.CacheDir = t.TempDir()
	for _, version := range []string{"1", "2", "3"} {
		tr.seed("quay.io/a/app:v"+version, release("app", version))
	}
	must(tr.write("1.tar", mirror.WriteOptions{}, "quay.io/a/app:v1"))
	must(tr.write("2.tar", tr.patchesSince("1.tar"), "quay.io/a/app:v2"))
	check(t, os.Remove(tr.source.BlobFile(digestOf(release("app", "1")))))
	check(t, os.Remove(tr.source.BlobFile(digestOf(release("app", "2")))))
	tr.wantPatch(must(tr.write("3.tar", tr.patchesSince("2.tar"), "quay.io/a/app:v3")), release("app", "2"))
}

func TestAnInventoryIsABaseForARenamedRepository(t *testing.T) {
	tr, _ := newPatchedTrip(t)
	site := tr.site()
	must(tr.load(site, mirror.LoadOptions{}, "1.tar"))
	mapping := must(ref.NewMapping(site.Host, ""))
	inventory := must(mirror.TakeInventory(t.Context(), newClient(mirror.ClientOptions{}), mapping, nil))
	must(inventory.Save(tr.path("have.json")))

	want := tr.seed("ghcr.io/b/renamed:v2", release("app", "2"))
	tr.wantPatch(must(tr.write("3.tar", tr.patchesSince("have.json"), "ghcr.io/b/renamed:v2")), release("app", "1"))
	must(tr.load(site, mirror.LoadOptions{}, "3.tar"))
	tr.pullable(site.Host, "ghcr.io/b/renamed:v2", want)
}

func TestAnOlderVersionBeatsAStrangerFromTheSameCompiler(t *testing.T) {
	program := func(name, compiler string) registrytest.Layer {
		runtime := registrytest.Layer{Seed: compiler, Size: 600_000}.Bytes()
		return registrytest.Layer{Files: map[string]string{"runtime": string(runtime)}, Seed: name, Size: 2_000_000}
	}
	tr := newTrip(t)
	tr.seed("quay.io/a/app:v1", program("app", "old"))
	tr.seed("quay.io/a/tool:v1", program("tool", "new"))
	must(tr.write("1.tar", mirror.WriteOptions{}, "quay.io/a/app:v1", "quay.io/a/tool:v1"))
	tr.seed("quay.io/a/app:v2", program("app", "new"))
	report := must(tr.write("2.tar", tr.patchesSince("1.tar"), "quay.io/a/app:v2"))
	equal(t, "the base", report.Patches[0].Base, digestOf(program("app", "old")))
}

func TestALayerCrossesWholeWhenInDoubt(t *testing.T) {
	tr, _ := newPatchedTrip(t)
	tr.seed("quay.io/a/app:v3", release("nothing like it", "3"))
	report := must(tr.write("3.tar", tr.patchesSince("1.tar"), "quay.io/a/app:v3"))
	equal(t, "patches of a layer that is all new", len(report.Patches), 0)
	equal(t, "the record names the feature", slices.Contains(report.Requires, record.FeaturePatch), false)

	tr.flip("1.tar", release("app", "1"))
	check(t, os.Remove(tr.source.BlobFile(digestOf(release("app", "1")))))
	report = must(tr.write("3.tar", tr.patchesSince("1.tar"), "quay.io/a/app:v2"))
	equal(t, "patches against a damaged base", len(report.Patches), 0)
	tr.warned("crosses whole")
}

func TestPatchesAreReproducible(t *testing.T) {
	tr, _ := newPatchedTrip(t)
	tr.client.CacheDir = t.TempDir()
	for _, file := range []string{"cold.tar", "warm.tar"} {
		must(tr.write(file, tr.patchesSince("1.tar"), "quay.io/a/app:v2"))
		equal(t, file+" is the same", bytes.Equal(tr.read(file), tr.read("2.tar")), true)
	}
	equal(t, "changed again", must(tr.write("2.tar", tr.patchesSince("1.tar"), "quay.io/a/app:v2")).Changed, false)
}

func TestAWrongBaseInTheSiteIsNeverCommitted(t *testing.T) {
	var l link
	tr, _ := newPatchedTrip(t)
	site := tr.site(l.options())
	must(tr.load(site, mirror.LoadOptions{}, "1.tar"))
	l.set(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if req.Method == http.MethodGet && strings.HasSuffix(req.URL.Path, digestOf(release("app", "1"))) {
			_, _ = w.Write(release("wrong", "1").Bytes())
			return
		}
		next.ServeHTTP(w, req)
	})
	_, err := tr.load(site, mirror.LoadOptions{}, "2.tar")
	fails(t, err, "which a patch is made against")
	equal(t, "the tag", site.Digest("quay.io/a/app", "v2"), "")
}
