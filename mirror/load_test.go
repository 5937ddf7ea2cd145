package mirror_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	appRepository = "quay.io/a/app"
	appImage      = appRepository + ":v1"
)

// answering stands in for the registry in the requests with a method and a part of a path.
func answering(method, part string, answer func(http.ResponseWriter)) fault {
	return func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if req.Method == method && strings.Contains(req.URL.Path, part) {
			answer(w)
			return
		}
		next.ServeHTTP(w, req)
	}
}

func TestLoadTakesNoAnswerForProof(t *testing.T) {
	tr := newTrip(t)
	want := tr.seed(appImage)
	must(tr.write("b.tar", mirror.WriteOptions{}, appImage))
	created := func(w http.ResponseWriter) {
		w.Header().Set("Docker-Content-Digest", want)
		w.WriteHeader(http.StatusCreated)
	}
	signIn := func(w http.ResponseWriter) { w.Header().Set("Content-Type", "text/html") }

	var l link
	site := tr.site(l.options())
	l.set(answering(http.MethodHead, "/blobs/", signIn))
	_, err := tr.load(site, mirror.LoadOptions{}, "b.tar")
	fails(t, err, "answered with a web page, not a blob")

	l.set(answering(http.MethodPut, "/manifests/", created))
	_, err = tr.load(site, mirror.LoadOptions{}, "b.tar")
	fails(t, err, "took the manifest, and does not give it back")

	must(site.Seed(appImage, registrytest.Image{Salt: "older"}))
	report, err := tr.load(site, mirror.LoadOptions{}, "b.tar")
	fails(t, err, "for v1, and gives sha256:")
	equal(t, "changed", report.Images[0].Changed, false)
}

func TestLoadMendsWhatWasCollected(t *testing.T) {
	tr := newTrip(t)
	want := must(tr.source.Seed(appImage, registrytest.Image{Platforms: []string{"linux/amd64", "linux/arm64"}}))
	referrer := must(tr.source.Attach(appRepository, want, "application/spdx+json", "{}"))
	must(tr.write("b.tar", mirror.WriteOptions{}, appImage))
	site := tr.site()
	must(tr.load(site, mirror.LoadOptions{}, "b.tar"))

	var index v1.Index
	raw, _ := site.Manifest(appRepository, want)
	check(t, json.Unmarshal(raw, &index))
	for _, untagged := range []string{index.Manifests[1].Digest.String(), referrer} {
		site.Do(http.MethodDelete, "/v2/"+appRepository+"/manifests/"+untagged, "", nil)
		equal(t, "after the clean-up", site.Digest(appRepository, untagged), "")
		equal(t, "changed", must(tr.load(site, mirror.LoadOptions{}, "b.tar")).Changed, true)
		equal(t, "after the load", site.Digest(appRepository, untagged), untagged)
	}
}

func TestAPinMovesNoTag(t *testing.T) {
	tr := newTrip(t)
	pinned := tr.seed(appImage)
	must(tr.write("pin.tar", mirror.WriteOptions{}, appImage+"@"+pinned))
	site := tr.site()
	own := must(site.Seed(appImage, registrytest.Image{Salt: "the site's"}))

	report := must(tr.load(site, mirror.LoadOptions{Force: true}, "pin.tar"))
	equal(t, "moves", len(report.Moved), 0)
	equal(t, "target", report.Images[0].Target, site.Host+"/"+appRepository+"@"+pinned)
	equal(t, "the tag", site.Digest(appRepository, "v1"), own)
	equal(t, "the digest's tag", site.Digest(appRepository, ref.DigestTag(pinned)), pinned)
	equal(t, "changed again", must(tr.load(site, mirror.LoadOptions{}, "pin.tar")).Changed, false)
}

func TestAPinGetsItsOwnTagBeforeTheOtherMovesOn(t *testing.T) {
	tr := newTrip(t)
	pinned := tr.seed(appImage)
	must(tr.write("pin.tar", mirror.WriteOptions{}, appImage+"@"+pinned))
	site := tr.site()
	equal(t, "the site's", must(site.Seed(appImage, registrytest.Image{})), pinned)

	must(tr.load(site, mirror.LoadOptions{}, "pin.tar"))
	equal(t, "the digest's tag", site.Digest(appRepository, ref.DigestTag(pinned)), pinned)
}

// sign writes cosign's tag as it stands once each signer has signed. They all sign the same payload.
func sign(t *testing.T, registry *registrytest.Registry, tag string, signers ...string) {
	payload := v1.DescriptorEmptyJSON
	payload.Data = nil
	upload := registry.Do(http.MethodPost, "/v2/"+appRepository+"/blobs/uploads/", "", nil).Header().Get("Location")
	registry.Do(http.MethodPut, upload+"&digest="+payload.Digest.String(), "", []byte("{}"))

	manifest := v1.Manifest{Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: v1.MediaTypeImageManifest}
	manifest.Config = payload
	for _, signer := range signers {
		payload.Annotations = map[string]string{"signature": signer}
		manifest.Layers = append(manifest.Layers, payload)
	}
	target := "/v2/" + appRepository + "/manifests/" + tag
	response := registry.Do(http.MethodPut, target, manifest.MediaType, must(json.Marshal(manifest)))
	equal(t, "status of signing", response.Code, http.StatusCreated)
}

func signersIn(registry *registrytest.Registry, tag string) string {
	var manifest v1.Manifest
	raw, _ := registry.Manifest(appRepository, tag)
	must(0, json.Unmarshal(raw, &manifest))
	var signers []string
	for _, signature := range manifest.Layers {
		signers = append(signers, signature.Annotations["signature"])
	}
	return fmt.Sprint(signers)
}

func TestLoadKeepsTheSitesSignatures(t *testing.T) {
	tr := newTrip(t)
	tag := "sha256-" + digest.Digest(tr.seed(appImage)).Encoded() + ".sig"
	site := tr.site()
	cross := func(signers ...string) *mirror.LoadReport {
		sign(t, tr.source, tag, signers...)
		must(tr.write("b.tar", mirror.WriteOptions{}, appImage))
		return must(tr.load(site, mirror.LoadOptions{}, "b.tar"))
	}

	cross("vendor")
	cross("vendor", "second")
	equal(t, "with none of the site's", site.Digest(appRepository, tag), tr.source.Digest(appRepository, tag))

	sign(t, site, tag, "vendor", "second", "site")
	equal(t, "changed with nothing new", cross("vendor", "second").Changed, false)
	report := cross("vendor", "third")
	equal(t, "signers", signersIn(site, tag), "[vendor second site third]")
	equal(t, "reported digest", report.Attachments[0].Digest, site.Digest(appRepository, tag))
	equal(t, "changed again", cross("vendor", "third").Changed, false)
}
