package mirror_test

import (
	"bytes"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
)

// newTripUntil returns a trip whose source answers every request with status, once that is set.
func newTripUntil(t *testing.T, status *atomic.Int32) *trip {
	return newTrip(t, registrytest.Options{Wrap: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if code := status.Load(); code != 0 {
				w.WriteHeader(int(code))
				return
			}
			next.ServeHTTP(w, r)
		})
	}})
}

func TestARerunKeepsWhatUpstreamHasDeleted(t *testing.T) {
	var status atomic.Int32
	tr := newTripUntil(t, &status)
	images := []string{"quay.io/a/single:v1", "quay.io/a/trimmed:v1"}
	must(tr.source.Attach("quay.io/a/single", tr.seed(images[0]), "application/spdx+json", "{}"))
	must(tr.source.Seed(images[1], registrytest.Image{Platforms: twoPlatforms}))
	opts := only("amd64")
	opts.LockFile = tr.path("lock")
	must(tr.write("b.tar", opts, images...))
	first := tr.read("b.tar")

	status.Store(http.StatusNotFound)
	equal(t, "the bundle or the lock has changed", must(tr.write("b.tar", opts, images...)).Changed, false)
	tr.warned("quay.io/a/single:v1 not found; the image that " + tr.path("b.tar") + " has is kept")
	_, err := tr.write("other.tar", opts, images...)
	fails(t, err, "quay.io/a/single:v1 not found")

	// A refusal may be a login that has run out, so it fails, and costs no image either.
	status.Store(http.StatusForbidden)
	opts.KeepGoing = true
	_, err = tr.write("b.tar", opts, images...)
	fails(t, err, "403 Forbidden")
	equal(t, "the bundle is the same", bytes.Equal(tr.read("b.tar"), first), true)

	status.Store(http.StatusNotFound)
	tr.put("notes", []byte("new"))
	opts.Files = []mirror.File{{Source: tr.path("notes")}}
	equal(t, "images in a new bundle", len(must(tr.write("b.tar", opts, images...)).Images), 2)
	check(t, tr.verify("b.tar"))
}
