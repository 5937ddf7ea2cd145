package mirror_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
)

func isManifestPut(req *http.Request) bool {
	return req.Method == http.MethodPut && strings.Contains(req.URL.Path, "/manifests/")
}

func TestEachImageIsCommittedBeforeTheNextBegins(t *testing.T) {
	tr := newTrip(t)
	tr.seed("quay.io/a/first:v1", layer("a", 4000), layer("b", 1000))
	tr.seed("quay.io/a/second:v1", layer("c", 3000), layer("d", 2000))
	must(tr.write("b.tar", mirror.WriteOptions{}, "quay.io/a/first:v1", "quay.io/a/second:v1"))
	site := tr.site()
	tr.client.Jobs = 1
	must(tr.load(site, mirror.LoadOptions{}, "b.tar"))

	var puts []string
	for _, request := range site.Requests() {
		if path, isPut := strings.CutPrefix(request, "PUT /v2/quay.io/a/"); isPut {
			puts = append(puts, strings.Join(strings.Split(path, "/")[:2], " "))
		}
	}
	const each = "X blobs, X blobs, X blobs, X manifests"
	want := strings.ReplaceAll(each, "X", "first") + ", " + strings.ReplaceAll(each, "X", "second")
	equal(t, "order", strings.Join(puts, ", "), want)
}

func TestWhatIsCollectedMeanwhileIsPushedAgain(t *testing.T) {
	tr := newTrip(t)
	lost := layer("lost", 1000)
	image := registrytest.Image{Platforms: []string{"linux/amd64"}, Layers: []registrytest.Layer{lost}}
	want := must(tr.source.Seed(appImage, image))
	must(tr.write("b.tar", mirror.WriteOptions{}, appImage))

	// collecting deletes the layer and the child before some PUTs of a manifest, which count from 1.
	collecting := func(when func(put int64) bool) *registrytest.Registry {
		var l link
		site := tr.site(l.options())
		var puts atomic.Int64
		var child atomic.Value
		l.set(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
			if isManifestPut(req) {
				child.CompareAndSwap(nil, req.URL.Path)
				if when(puts.Add(1)) {
					site.Do(http.MethodDelete, "/v2/"+appRepository+"/blobs/"+digestOf(lost), "", nil)
					site.Do(http.MethodDelete, child.Load().(string), "", nil)
				}
			}
			next.ServeHTTP(w, req)
		})
		return site
	}
	for _, unlucky := range []int64{1, 2} {
		site := collecting(func(put int64) bool { return put == unlucky })
		must(tr.load(site, mirror.LoadOptions{}, "b.tar"))
		tr.pullable(site.Host, appImage, want)
	}

	_, err := tr.load(collecting(func(int64) bool { return true }), mirror.LoadOptions{}, "b.tar")
	fails(t, err, "the registry refuses its manifest")

	pipe := must(mirror.OpenStream("pipe", bytes.NewReader(tr.read("b.tar"))))
	_, err = tr.loadBundles(collecting(func(put int64) bool { return put == 1 }), mirror.LoadOptions{}, pipe)
	fails(t, err, "has lost its blob", "run the same command again")
}

func TestABlobThatAnotherImageHasRestoredFailsNoLoad(t *testing.T) {
	tr := newTrip(t)
	want := tr.seed(appImage, layer("shared", 1000))
	must(tr.write("b.tar", mirror.WriteOptions{}, appImage))
	var l link
	site := tr.site(l.options())
	// The blob is back by the time that the refusal is looked into.
	var hasRefused atomic.Bool
	l.set(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if isManifestPut(req) && !hasRefused.Swap(true) {
			refuse(w, http.StatusBadRequest, "MANIFEST_BLOB_UNKNOWN", "blob unknown to registry")
			return
		}
		next.ServeHTTP(w, req)
	})
	must(tr.load(site, mirror.LoadOptions{}, "b.tar"))
	tr.pullable(site.Host, appImage, want)
}

func TestALostAnswerDoesNotFailAnImmutableTag(t *testing.T) {
	var l link
	tr := newTrip(t)
	tr.seed(appImage)
	must(tr.write("b.tar", mirror.WriteOptions{}, appImage))
	site := tr.site(l.options())
	l.set(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		switch {
		case !isManifestPut(req):
			next.ServeHTTP(w, req)
		case site.Digest(appRepository, "v1") != "":
			refuse(w, http.StatusPreconditionFailed, "PRECONDITION", "the tag is configured as immutable")
		default:
			next.ServeHTTP(httptest.NewRecorder(), req)
			cut(req)
		}
	})
	must(tr.load(site, mirror.LoadOptions{}, "b.tar"))

	tr.seed(appImage, layer("newer", 100))
	must(tr.write("newer.tar", mirror.WriteOptions{}, appImage))
	_, err := tr.load(site, mirror.LoadOptions{}, "newer.tar")
	fails(t, err, "configured as immutable", "the tag cannot move")
}

func TestADryRunListsTheSparseMarksRepository(t *testing.T) {
	tr := newTrip(t)
	must(tr.source.Seed(appImage, registrytest.Image{Platforms: []string{"linux/amd64", "linux/arm64"}}))
	must(tr.write("b.tar", mirror.WriteOptions{Platforms: platforms("linux/amd64"), Sparse: true}, appImage))
	site := tr.site()
	listed := must(tr.load(site, mirror.LoadOptions{DryRun: true}, "b.tar")).Repositories
	equal(t, "repositories", strings.Join(listed, " "), site.Host+"/airgap-sparse "+site.Host+"/"+appRepository)
}
