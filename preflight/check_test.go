package preflight

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const apiImage = "quay.io/acme/api:1"

var (
	amd64        = record.Platform{OS: "linux", Architecture: "amd64"}
	arm64        = record.Platform{OS: "linux", Architecture: "arm64"}
	twoPlatforms = registrytest.Image{Platforms: []string{"linux/amd64", "linux/arm64"}}
)

func must[T any](value T, err error) T {
	mustSucceed(err)
	return value
}

func mustSucceed(err error) {
	if err != nil {
		panic(err)
	}
}

// summary returns the code and image of each problem, sorted and without repeats.
func summary(report Report) string {
	var lines []string
	for _, problem := range report.Problems {
		lines = append(lines, strings.TrimSpace(string(problem.Code)+" "+problem.Image.String()))
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), ", ")
}

func startSite(t testing.TB, options registrytest.Options) *registrytest.Registry {
	site := must(registrytest.Start(options))
	t.Cleanup(site.Close)
	return site
}

// check returns the summary of a check of images in a site. With none, it checks those of the bundles.
func check(t testing.TB, site *registrytest.Registry, options Options, images ...string) string {
	options.Mapping = must(ref.NewMapping(site.Host, ""))
	options.Client = must(mirror.NewClient(mirror.ClientOptions{Isolated: true, FailFast: true}))
	var scanned *manifests.Result
	if len(images) > 0 {
		scanned = must(manifests.Scan(t.Context(), manifests.Options{Images: images}))
	}
	return summary(must(Check(t.Context(), scanned, options)))
}

// seedAPI pushes apiImage, and returns its manifest or index.
func seedAPI[T any](site *registrytest.Registry, image registrytest.Image) T {
	must(site.Seed(apiImage, image))
	raw, _ := site.Manifest("quay.io/acme/api", "1")
	var manifest T
	mustSucceed(json.Unmarshal(raw, &manifest))
	return manifest
}

func TestDeepFindsALostBlob(t *testing.T) {
	site := startSite(t, registrytest.Options{})
	manifest := seedAPI[v1.Manifest](site, registrytest.Image{})
	mustSucceed(os.Remove(site.BlobFile(manifest.Layers[0].Digest.String())))
	if got := check(t, site, Options{}, apiImage); got != "" {
		t.Errorf("got %q", got)
	}
	if got := check(t, site, Options{Deep: true}, apiImage); got != "image-missing "+apiImage {
		t.Errorf("with Deep, got %q", got)
	}
}

// After a sparse load an index lists platforms that cannot be pulled.
func TestIndexEntryMustBeThere(t *testing.T) {
	site := startSite(t, registrytest.Options{})
	index := seedAPI[v1.Index](site, twoPlatforms)
	mustSucceed(os.Remove(site.BlobFile(index.Manifests[1].Digest.String())))
	for _, test := range []struct {
		options Options
		want    string
	}{
		{Options{Platforms: []record.Platform{amd64}, Deep: true}, ""},
		{Options{Platforms: []record.Platform{amd64, arm64}}, "platform-mismatch " + apiImage},
		{Options{Deep: true}, "image-missing " + apiImage},
	} {
		if got := check(t, site, test.options, apiImage); got != test.want {
			t.Errorf("%+v: got %q, want %q", test.options, got, test.want)
		}
	}
}

func TestCheckAsksOnlyForWhatMatters(t *testing.T) {
	type requests struct{ manifests, blobs int }
	site := startSite(t, registrytest.Options{})
	must(site.Seed(apiImage, twoPlatforms))
	for _, test := range []struct {
		options Options
		want    requests
	}{
		{Options{}, requests{manifests: 3}},
		{Options{Platforms: []record.Platform{amd64}}, requests{manifests: 2}},
		{Options{Platforms: []record.Platform{amd64}, Deep: true}, requests{manifests: 2, blobs: 2}},
		{Options{Deep: true}, requests{manifests: 3, blobs: 4}},
	} {
		check(t, site, test.options, apiImage)
		log := strings.Join(site.Requests(), "\n")
		got := requests{manifests: strings.Count(log, "/api/manifests/"), blobs: strings.Count(log, "/api/blobs/")}
		if got != test.want {
			t.Errorf("%+v: want %+v, got\n%s", test.options, test.want, log)
		}
	}
}

// BenchmarkCheck checks 1,000 images, each in a repository of its own, at 40 ms a request.
func BenchmarkCheck(b *testing.B) {
	site := startSite(b, registrytest.Options{Wrap: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(40 * time.Millisecond)
			next.ServeHTTP(w, r)
		})
	}})
	images := make([]string, 1000)
	for i := range images {
		images[i] = fmt.Sprintf("quay.io/acme/app%d:1", i)
		must(site.Seed(images[i], twoPlatforms))
	}
	for _, platforms := range [][]record.Platform{nil, {amd64}, {amd64, arm64}} {
		b.Run(fmt.Sprintf("platforms=%d", len(platforms)), func(b *testing.B) {
			for b.Loop() {
				if problems := check(b, site, Options{Platforms: platforms}, images...); problems != "" {
					b.Fatal(problems)
				}
			}
		})
	}
}
