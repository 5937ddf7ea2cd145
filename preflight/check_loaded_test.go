package preflight

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const apiRepository = "quay.io/acme/api"

// bundleOf returns the options for a bundle of one image, of which only the record is at hand.
func bundleOf(name, imageDigest string, attachments ...record.Attachment) Options {
	image := record.Image{Need: record.Need{Ref: must(ref.Parse(name))}, Digest: imageDigest, Attachments: attachments}
	return Options{Bundles: record.Set{{Images: []record.Image{image}}}}
}

func TestPinNeedsOnlyItsDigest(t *testing.T) {
	site := startSite(t, registrytest.Options{})
	old := must(site.Seed(apiImage, registrytest.Image{Salt: "old"}))
	must(site.Seed(apiImage, registrytest.Image{Salt: "new"}))
	if got := check(t, site, bundleOf(apiImage+"@"+old, old)); got != "" {
		t.Errorf("pinned: got %q", got)
	}
	if got := check(t, site, bundleOf(apiImage, old)); got != "image-missing "+apiImage {
		t.Errorf("by tag: got %q", got)
	}
}

// sign puts cosign's manifest under a tag. Its layers differ only in their annotations, as cosign's do.
func sign(site *registrytest.Registry, image v1.Manifest, tag string, signatures ...string) string {
	payload := image.Layers[0]
	image.Layers = nil
	for _, signature := range signatures {
		payload.Annotations = map[string]string{"dev.cosignproject.cosign/signature": signature}
		image.Layers = append(image.Layers, payload)
	}
	raw := must(json.Marshal(image))
	site.Do(http.MethodPut, "/v2/"+apiRepository+"/manifests/"+tag, image.MediaType, raw)
	return digest.FromBytes(raw).String()
}

func TestSignatureTagNeedsOnlyTheBundlesSignatures(t *testing.T) {
	site := startSite(t, registrytest.Options{})
	image := seedAPI[v1.Manifest](site, registrytest.Image{})
	subject := site.Digest(apiRepository, "1")
	tag := strings.Replace(subject, ":", "-", 1) + ".sig"
	bundle := bundleOf(apiImage, subject, record.Attachment{Tag: tag, Digest: sign(site, image, tag, "vendor")})

	sign(site, image, tag, "vendor", "site")
	if got := check(t, site, bundle); got != "" {
		t.Errorf("with the site's signature too: got %q", got)
	}
	sign(site, image, tag, "site")
	if got := check(t, site, bundle); got != "image-missing "+apiRepository+":"+tag {
		t.Errorf("with the site's signature alone: got %q", got)
	}
}

func TestReferrerMustBeListed(t *testing.T) {
	site := startSite(t, registrytest.Options{})
	subject := must(site.Seed(apiImage, registrytest.Image{}))
	listed := must(site.Attach(apiRepository, subject, "application/spdx+json", "sbom"))
	unlisted := must(site.Seed(apiRepository+":2", registrytest.Image{Salt: "other"}))
	for attachment, want := range map[string]string{
		listed:   "",
		unlisted: "image-missing " + apiRepository + "@" + unlisted,
	} {
		bundle := bundleOf(apiImage, subject, record.Attachment{Subject: subject, Digest: attachment})
		if got := check(t, site, bundle); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTrimmedIndexStandsForASparseOne(t *testing.T) {
	entry := func(content string) v1.Descriptor { return v1.Descriptor{Digest: digest.FromString(content)} }
	index := func(entries ...v1.Descriptor) *oci.Manifest { return &oci.Manifest{Index: true, Children: entries} }
	sparse := index(entry("linux"), entry("windows"))
	image := &record.Image{Sparse: []record.Sparse{{Digest: entry("windows").Digest.String()}}}
	if !isTrimmed(index(entry("linux")), sparse, image) {
		t.Error("the trimmed index is refused")
	}
	if isTrimmed(index(entry("older linux")), sparse, image) {
		t.Error("another image's index passes")
	}
}

func TestPlainCheckAllowsOnlyWhatASparseLoadLeaves(t *testing.T) {
	site := startSite(t, registrytest.Options{})
	index := seedAPI[v1.Index](site, twoPlatforms)
	must(site.Push("airgap-sparse", "loaded", registrytest.Image{}))
	mustSucceed(os.Remove(site.BlobFile(index.Manifests[1].Digest.String())))
	if got := check(t, site, Options{}, apiImage); got != "" {
		t.Errorf("with one entry left: got %q", got)
	}
	if got := check(t, site, bundleOf(apiImage, site.Digest(apiRepository, "1"))); got != "image-missing "+apiImage {
		t.Errorf("with a bundle that has both: got %q", got)
	}
	mustSucceed(os.Remove(site.BlobFile(index.Manifests[0].Digest.String())))
	if got := check(t, site, Options{}, apiImage); got != "image-missing "+apiImage {
		t.Errorf("with none left: got %q", got)
	}
}

func TestAnswerWithNoLengthIsNoBlob(t *testing.T) {
	site := startSite(t, registrytest.Options{Wrap: func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.Contains(r.URL.Path, "/blobs/") {
				next.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Type", "text/plain")
			mustSucceed(http.NewResponseController(w).Flush())
			fmt.Fprint(w, "Please sign in")
		})
	}})
	must(site.Seed(apiImage, registrytest.Image{}))
	if got := check(t, site, Options{Deep: true}, apiImage); !strings.HasSuffix(got, apiImage) {
		t.Errorf("got %q", got)
	}
}

func TestBundleThatLacksACertainImageFails(t *testing.T) {
	absent := record.Absent{Need: record.Need{Ref: must(ref.Parse(apiImage))}, Reason: "not found"}
	report := must(Check(t.Context(), nil, Options{Bundles: record.Set{{Absent: []record.Absent{absent}}}}))
	if got := summary(report); got != "image-missing "+apiImage {
		t.Errorf("got %q", got)
	}
}

// BenchmarkCheckBundle checks rewritten inputs against a record, at the usual size and at ten times that.
func BenchmarkCheckBundle(b *testing.B) {
	for _, count := range []int{500, 5000} {
		var images []record.Image
		var inputs []string
		for i := range count {
			name := fmt.Sprintf("quay.io/acme/app%d:1", i)
			need := record.Need{Ref: must(ref.Parse(name))}
			images = append(images, record.Image{Need: need, Platforms: []record.Platform{amd64}})
			inputs = append(inputs, "reg.site/k8s/"+name)
		}
		scanned := must(manifests.Scan(b.Context(), manifests.Options{Images: inputs}))
		b.Run(fmt.Sprintf("images=%d", count), func(b *testing.B) {
			for b.Loop() {
				options := Options{Bundles: record.Set{{Images: images}}, Platforms: []record.Platform{amd64}}
				if problems := summary(must(Check(b.Context(), scanned, options))); problems != "" {
					b.Fatal(problems)
				}
			}
		})
	}
}
