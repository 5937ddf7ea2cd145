package mirror_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

var twoPlatforms = []string{"linux/amd64", "linux/arm64"}

func TestEveryReferenceForm(t *testing.T) {
	tr := newTrip(t, registrytest.Options{Auth: registrytest.Token})
	shared := layer("shared", 50_000)
	old := tr.seed("quay.io/acme/app:v1", shared, layer("old", 10))
	current := tr.seed("quay.io/acme/app:v1", shared, layer("new", 10))
	other := tr.seed("quay.io/acme/app:v2", shared, layer("other", 10))
	port := tr.seed("reg.corp:5000/app:v1", shared)
	dockerList := registrytest.Image{Docker: true, Platforms: []string{"linux/amd64", "linux/arm64/v8"}}
	list := must(tr.source.Seed("nginx", dockerList))
	want := map[string]string{
		"quay.io/acme/app:v1": current, "quay.io/acme/app:v1@" + old: old, "quay.io/acme/app@" + other: other,
		"reg.corp:5000/app:v1": port, "nginx": list, "nginx@" + list: list,
	}
	var images []string
	for image := range want {
		images = append(images, image)
	}
	member := record.Need{Ref: name("quay.io/acme/app@" + current), Tags: []string{"4.7.0-pod"}}
	planned := must(tr.write("b.tar", mirror.WriteOptions{Needs: []record.Need{member}, DryRun: true}, images...))
	equal(t, "files after a dry run", len(tr.files()), 0)
	tr.source.Requests()
	must(tr.write("b.tar", mirror.WriteOptions{Needs: []record.Need{member}}, images...))
	equal(t, "downloads of the shared layer", count(tr.source.Requests(), "GET", digestOf(shared)), 1)
	equal(t, "size", int64(len(tr.read("b.tar"))), planned.Size)
	check(t, tr.verify("b.tar"))

	site := tr.site(registrytest.Options{Auth: registrytest.Token})
	report := must(tr.load(site, mirror.LoadOptions{}, "b.tar"))
	equal(t, "uploads of the shared layer",
		count(site.Requests(), "PUT", strings.TrimPrefix(digestOf(shared), "sha256:")), 1)
	equal(t, "mounts", report.Mounted > 0, true)
	tags := map[string]string{"v1": current, ref.DigestTag(old): old, ref.DigestTag(other): other, "4.7.0-pod": current}
	for tag, d := range tags {
		equal(t, "tag "+tag, site.Digest("quay.io/acme/app", tag), d)
	}
	open := tr.site()
	must(tr.load(open, mirror.LoadOptions{}, "b.tar"))
	for image, d := range want {
		tr.pullable(open.Host, image, d)
	}
	open.Requests()
	equal(t, "changed by a second load", must(tr.load(open, mirror.LoadOptions{}, "b.tar")).Changed, false)
	// One more asks whether the registry has had sparse indexes, and four look for the indexes' children.
	equal(t, "requests of a second load", len(open.Requests()), len(want)+1+1+4)
}

func TestAllFailuresAreListedBeforeALayerMoves(t *testing.T) {
	tr := newTrip(t)
	data := layer("data", 100_000)
	tr.seed("quay.io/a/good:v1", data)
	images := []string{"quay.io/a/good:v1", "quay.io/a/good:v2", "quay.io/a/gone:v1"}
	_, err := tr.write("b.tar", mirror.WriteOptions{}, images...)
	fails(t, err, "quay.io/a/good:v2 not found\n  needed by list:2\n  hint: ",
		"quay.io/a/gone:v1 not found\n  needed by list:3")
	requests := tr.source.Requests()
	equal(t, "layer downloads", count(requests, digestOf(data)), 0)
	equal(t, "tries of a missing tag", count(requests, "/manifests/v2"), 1)
	equal(t, "files left", len(tr.files()), 0)

	report, err := tr.write("b.tar", mirror.WriteOptions{KeepGoing: true}, images...)
	fails(t, err, "good:v2 not found", "gone:v1 not found")
	equal(t, "absent", len(report.Absent), 2)
	fails(t, tr.verify("b.tar"), "quay.io/a/gone:v1 is not in", "needed by list:3")
	site := tr.site()
	loaded, err := tr.load(site, mirror.LoadOptions{}, "b.tar")
	fails(t, err, "quay.io/a/gone:v1 is not in")
	equal(t, "the rest is loaded", loaded.Images[0].Changed, true)

	// A rerun takes what it can from the bundle that it replaces.
	tr.seed("quay.io/a/good:v2")
	tr.seed("quay.io/a/gone:v1")
	tr.source.Requests()
	must(tr.write("b.tar", mirror.WriteOptions{}, images...))
	equal(t, "layer downloads on a rerun", count(tr.source.Requests(), digestOf(data)), 0)
	check(t, tr.verify("b.tar"))
}

func TestLikelyImages(t *testing.T) {
	tr := newTrip(t)
	tr.seed("quay.io/a/b:v1")
	guess := []record.Need{{Ref: name("quay.io/not/real:v1"), Likely: true}}
	report := must(tr.write("b.tar", mirror.WriteOptions{Needs: guess}, "quay.io/a/b:v1"))
	equal(t, "reason", report.Absent[0].Reason, "not found")
	tr.warned("left out quay.io/not/real:v1")
	check(t, tr.verify("b.tar"))
	must(tr.load(tr.site(), mirror.LoadOptions{}, "b.tar"))
	_, err := tr.write("c.tar", mirror.WriteOptions{Needs: guess, Strict: true}, "quay.io/a/b:v1")
	fails(t, err, "quay.io/not/real:v1 not found")

	// One whose manifest exists is an image, and a layer that it lacks is a failure.
	lost := layer("lost", 100)
	tr.seed("quay.io/not/real:v1", lost)
	check(t, os.Remove(tr.source.BlobFile(digestOf(lost))))
	_, err = tr.write("c.tar", mirror.WriteOptions{Needs: guess}, "quay.io/a/b:v1")
	fails(t, err, "cannot fetch its blob")
}

func TestAttachmentsTravel(t *testing.T) {
	tr := newTrip(t)
	const repo = "quay.io/a/b"
	index := must(tr.source.Seed(repo+":v1", registrytest.Image{Platforms: twoPlatforms}))
	child := must(tr.source.Push(repo, "", registrytest.Image{Platforms: []string{"linux/amd64"}, Single: true}))
	tagOf := func(d, suffix string) string { return strings.Replace(d, ":", "-", 1) + suffix }
	tags := map[string]string{}
	cosignTags := []string{tagOf(index, ".sig"), tagOf(index, ".att"), tagOf(index, ".sbom"), tagOf(child, ".sig")}
	for _, tag := range cosignTags {
		tags[tag] = must(tr.source.Push(repo, tag, registrytest.Image{Salt: tag}))
	}
	sbom := must(tr.source.Attach(repo, index, "application/spdx+json", "{}"))
	signature := must(tr.source.Attach(repo, sbom, "application/x-signature", "signed"))
	equal(t, "attachments", len(must(tr.write("b.tar", mirror.WriteOptions{}, repo+":v1")).Images[0].Attachments), 6)

	site := tr.site()
	must(site.Seed(repo+":v1", registrytest.Image{Platforms: twoPlatforms}))
	own := must(site.Attach(repo, index, "application/x-scan", "clean"))
	must(tr.load(site, mirror.LoadOptions{}, "b.tar"))
	for tag, d := range tags {
		equal(t, tag, site.Digest(repo, tag), d)
	}
	for subject, want := range map[string][]string{index: {own, sbom}, sbom: {signature}} {
		raw, _ := site.Manifest(repo, tagOf(subject, ""))
		var list struct{ Manifests []struct{ Digest string } }
		check(t, json.Unmarshal(raw, &list))
		hasDigest := func(m struct{ Digest string }, d string) bool { return m.Digest == d }
		if !slices.EqualFunc(list.Manifests, want, hasDigest) {
			t.Errorf("the referrers of %s are %v, want %v", subject, list.Manifests, want)
		}
	}
	equal(t, "changed again", must(tr.load(site, mirror.LoadOptions{}, "b.tar")).Changed, false)

	// serve has the referrers API, so bundling from it covers that way of finding them.
	url := must(tr.serve(mirror.ServeOptions{}, "b.tar"))
	tr.client.SourceMirrors = []string{"*=" + strings.TrimPrefix(url, "http://")}
	must(tr.write("next.tar", mirror.WriteOptions{}, repo+":v1"))
	equal(t, "a bundle of the served bundle is the same", bytes.Equal(tr.read("b.tar"), tr.read("next.tar")), true)

	trimmed := must(tr.write("c.tar", only("amd64"), repo+":v1")).Images[0]
	equal(t, "attachments of a trimmed index", len(trimmed.Attachments), 5) // all but its signature
	tr.warned("the signature does not cover")
	must(tr.load(tr.site(), mirror.LoadOptions{}, "c.tar"))
	unsigned := must(tr.write("d.tar", mirror.WriteOptions{NoSignatures: true}, repo+":v1")).Images[0]
	equal(t, "with none asked for", len(unsigned.Attachments), 0)
	artifact := must(tr.write("e.tar", only("s390x"), repo+"@"+sbom)).Images[0]
	equal(t, "an artifact by itself", len(artifact.Platforms), 0)
}

func TestCollisionsAreRefusedUpFront(t *testing.T) {
	tr := newTrip(t)
	tr.seed("quay.io/a/b:v1")
	tr.seed("ghcr.io/a/b:v1")
	must(tr.write("b.tar", mirror.WriteOptions{}, "quay.io/a/b:v1", "ghcr.io/a/b:v1"))
	site := tr.site()
	_, err := tr.load(site, mirror.LoadOptions{Mapping: must(ref.NewMapping(site.Host, ref.LayoutPath))}, "b.tar")
	fails(t, err, "would both become")
	equal(t, "requests", len(site.Requests()), 0)
}

func TestBadRegistriesAreRefused(t *testing.T) {
	t.Parallel()
	const indexType = "application/vnd.oci.image.index.v1+json"
	content := map[string]string{}
	add := func(body string) string {
		d := digest.FromString(body).String()
		content[d] = body
		return fmt.Sprintf(`{"mediaType":%q,"digest":%q,"size":%d}`, indexType, d, len(body))
	}
	artifact := func(layer string) string { return `{"schemaVersion":2,"artifactType":"a/b","layers":[` + layer + `]}` }
	index := func(children ...string) string {
		return `{"schemaVersion":2,"manifests":[` + strings.Join(children, ",") + `]}`
	}
	blob := add("data")
	leaf := add(artifact(blob))
	deep := index(leaf)
	for range 20 {
		deep = index(add(deep))
	}
	wrong := digest.FromString("other").String()
	content[wrong] = "bytes"
	sized := func(size string) string { return strings.Replace(blob, `"size":4`, `"size":`+size, 1) }
	otherTerabyte := `{"digest":"` + wrong + `","size":1000000000000}`
	cases := map[string][2]string{
		"schema1":  {`{"schemaVersion":1,"fsLayers":[]}`, "schema 1"},
		"huge":     {strings.Repeat(" ", 5<<20) + index(), "the limit is 4 MiB"},
		"deep":     {deep, "nested too deeply (the limit is 8)"},
		"wide":     {index(slices.Repeat([]string{leaf}, 2001)...), "the limit is 2000"},
		"path":     {artifact(`{"digest":"sha256:../../etc/passwd","size":1}`), "invalid digest"},
		"negative": {artifact(sized("-4")), "size of -4"},
		"vast":     {artifact(sized("9000000000000000000")), "the limit is 1 TiB"},
		"full":     {artifact(sized("1000000000000") + "," + otherTerabyte), "not enough disk space"},
		"short":    {artifact(sized("9")), "has 4 bytes, and 9 were expected"},
		"child":    {index(strings.Replace(leaf, `"size":`, `"size":1`, 1)), "its index gives the manifest"},
		"corrupt":  {artifact(`{"digest":"` + wrong + `","size":5}`), "do not match the digest"},
		"both":     {`{"manifests":[],"layers":[` + blob + `]}`, "both an index and an image"},
		"text":     {"hello", "not valid"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		last := req.URL.Path[strings.LastIndex(req.URL.Path, "/")+1:]
		fmt.Fprint(w, content[last]+cases[last][0])
	}))
	defer server.Close()
	for tag, c := range cases {
		dir := t.TempDir()
		_, err := mirror.Write(t.Context(), newClient(mirror.ClientOptions{}), mirror.WriteOptions{
			Output:       dir + "/b.tar",
			Needs:        needs(strings.TrimPrefix(server.URL, "http://") + "/a/b:" + tag),
			NoSignatures: true,
		})
		fails(t, err, c[1])
		equal(t, "files left by "+tag, len(must(os.ReadDir(dir))), 0)
	}
}
