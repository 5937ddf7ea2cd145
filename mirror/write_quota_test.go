package mirror_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
)

var twoManifests = registrytest.Image{Platforms: []string{"linux/amd64"}}

func isPull(req *http.Request) bool {
	return req.Method == http.MethodGet && strings.Contains(req.URL.Path, "/manifests/")
}

// pullQuota is Docker Hub's: only so many GETs of a manifest pass.
func pullQuota(pulls int64) fault {
	var used atomic.Int64
	return func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if isPull(req) && used.Add(1) > pulls {
			w.Header().Set("RateLimit-Limit", "100;w=21600")
			refuse(w, http.StatusTooManyRequests, "TOOMANYREQUESTS", "pull rate limit reached")
			return
		}
		next.ServeHTTP(w, req)
	}
}

func TestARerunSpendsNoPullOnWhatItHas(t *testing.T) {
	var l link
	tr := newTrip(t, l.options())
	tr.client.CacheDir = t.TempDir()
	tr.client.Patience = time.Millisecond
	must(tr.source.Seed(appImage, twoManifests))
	unsigned := mirror.WriteOptions{NoSignatures: true}

	l.set(pullQuota(1))
	_, err := tr.write("first.tar", unsigned, appImage)
	fails(t, err, "the quota returns by ")
	l.set(pullQuota(1))
	first := must(tr.write("first.tar", unsigned, appImage)).Images[0].Digest

	moved := tr.seed(appImage)
	l.set(pullQuota(1))
	equal(t, "a tag that has moved", must(tr.write("second.tar", unsigned, appImage)).Images[0].Digest, moved)

	tr.source.Do(http.MethodDelete, "/v2/"+appRepository+"/manifests/"+first, "", nil)
	l.set(nil)
	_, err = tr.write("third.tar", unsigned, appRepository+"@"+first)
	fails(t, err, "not found")
}

func TestADeltaSpendsNoPullOnItsBase(t *testing.T) {
	var l link
	tr := newTrip(t, l.options())
	must(tr.source.Seed(appImage, twoManifests))
	must(tr.write("base.tar", mirror.WriteOptions{}, appImage))
	must(tr.source.Seed(appImage, registrytest.Image{Platforms: []string{"linux/amd64", "linux/arm64"}}))

	tr.client.Patience = time.Millisecond
	l.set(pullQuota(2))
	opts := tr.since("base.tar")
	opts.NoSignatures = true
	equal(t, "platforms", len(must(tr.write("delta.tar", opts, appImage)).Images[0].Platforms), 2)
}

func TestASignatureThatHarborListsTwiceCrossesOnce(t *testing.T) {
	var l link
	tr := newTrip(t, l.options())
	image := tr.seed(appImage)
	signature := must(tr.source.Push(appRepository, signatureTag(image), registrytest.Image{Salt: "signature"}))
	l.set(answering(http.MethodGet, "/referrers/"+image, func(w http.ResponseWriter) {
		fmt.Fprintf(w, `{"manifests": [{"digest": %q}]}`, signature)
	}))
	attachments := must(tr.write("b.tar", mirror.WriteOptions{}, appImage)).Images[0].Attachments
	if len(attachments) != 1 || attachments[0].Tag != signatureTag(image) {
		t.Errorf("got %+v, want the signature under its tag", attachments)
	}
}

func TestASignatureBehindARefusedRedirectIsNotDropped(t *testing.T) {
	var l, proxy link
	tr := newTrip(t, l.options())
	image := tr.seed(appImage)
	store := start(t, proxy.options())
	proxy.set(everyNth(1, http.StatusForbidden))
	l.set(answering(http.MethodHead, signatureTag(image), func(w http.ResponseWriter) {
		w.Header().Set("Location", "http://"+store.Host+"/signature")
		w.WriteHeader(http.StatusTemporaryRedirect)
	}))
	must(tr.write("b.tar", mirror.WriteOptions{}, appImage))
	tr.warned(store.Host + " answered 403")

	must(tr.source.Push(appRepository, signatureTag(image), registrytest.Image{Salt: "signature"}))
	_, err := tr.write("b.tar", mirror.WriteOptions{}, appImage)
	fails(t, err, "cannot look for its signatures", store.Host+" answered 403")
}

func signatureTag(image string) string { return referrersTag(image) + ".sig" }
