package mirror_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestPlatforms(t *testing.T) {
	tr := newTrip(t)
	all := []string{
		"linux/amd64",
		"linux/arm64/v8",
		"linux/arm/v6",
		"linux/arm/v7",
		"windows/amd64:10.0.17763.5",
		"windows/amd64:10.0.20348.9",
	}
	index := must(tr.source.Seed("quay.io/a/multi:v1", registrytest.Image{Platforms: all, Attested: true}))
	must(tr.source.Seed("quay.io/a/single:v1", registrytest.Image{}))
	for i, c := range []struct {
		asked     string
		want      string
		manifests int
	}{
		{"arm64", "linux/arm64", 2},
		{"linux/arm,amd64", "linux/amd64, linux/arm/v7", 4},
		{"windows/amd64:ltsc2022", "windows/amd64:10.0.20348.9", 2},
		{"windows/amd64", "windows/amd64:10.0.17763.5, windows/amd64:10.0.20348.9", 4},
	} {
		file := fmt.Sprint(i, ".tar")
		site := tr.site()
		image := must(tr.write(file, only(strings.Split(c.asked, ",")...), "quay.io/a/multi:v1")).Images[0]
		equal(t, c.asked, record.JoinPlatforms(image.Platforms), c.want)
		equal(t, "source digest", image.SourceDigest, index)
		must(tr.load(site, mirror.LoadOptions{}, file))
		raw, _ := site.Manifest("quay.io/a/multi", "v1")
		equal(t, "entries, with attestations", bytes.Count(raw, []byte(`"size"`)), c.manifests)
		tr.pullable(site.Host, "quay.io/a/multi:v1", image.Digest)
	}

	release := record.Need{Ref: name("quay.io/a/multi:v1"), Roles: []record.Role{{Kind: record.RoleRelease}}}
	withRelease := mirror.WriteOptions{Platforms: platforms("amd64"), Needs: []record.Need{release}}
	for _, image := range must(tr.write("whole.tar", withRelease, "quay.io/a/multi@"+index)).Images {
		equal(t, "digest of "+image.Ref.String(), image.Digest, index)
	}
	must(tr.write("some.tar", only("amd64", "arm64"), "quay.io/a/single:v1"))
	tr.warned("not built for linux/arm64:\n  quay.io/a/single:v1")
	_, err := tr.write("none.tar", only("s390x"), "quay.io/a/single:v1", "quay.io/a/multi:v1")
	fails(t, err, "quay.io/a/single:v1: it is built for linux/amd64, and not for linux/s390x",
		"quay.io/a/multi:v1: it is built for")
}

func TestATagKeepsItsPlatforms(t *testing.T) {
	tr := newTrip(t)
	index := must(tr.source.Seed("quay.io/a/b:v1", registrytest.Image{Platforms: twoPlatforms}))
	tr.seed("quay.io/a/new:v1")
	must(tr.write("all.tar", mirror.WriteOptions{}, "quay.io/a/b:v1"))
	trimmed := must(tr.write("one.tar", only("amd64"), "quay.io/a/b:v1", "quay.io/a/new:v1")).Images[0].Digest
	site := tr.site()
	must(tr.load(site, mirror.LoadOptions{}, "all.tar"))
	site.Requests()
	_, err := tr.load(site, mirror.LoadOptions{}, "one.tar")
	fails(t, err, "quay.io/a/b:v1 would lose linux/arm64", "--force")
	equal(t, "uploads", count(site.Requests(), "/uploads/"), 0)
	report := must(tr.load(site, mirror.LoadOptions{Force: true}, "one.tar"))
	move := mirror.Change{Ref: site.Host + "/quay.io/a/b:v1", From: index, To: trimmed}
	equal(t, "move", fmt.Sprint(report.Moved), fmt.Sprint([]mirror.Change{move}))
	equal(t, "moves back", len(must(tr.load(site, mirror.LoadOptions{}, "all.tar")).Moved), 1)
}

func TestSparse(t *testing.T) {
	tr := newTrip(t)
	index := must(tr.source.Seed("quay.io/a/b:v1", registrytest.Image{Platforms: twoPlatforms, Attested: true}))
	opts := mirror.WriteOptions{Platforms: platforms("amd64"), Sparse: true}
	image := must(tr.write("tag.tar", opts, "quay.io/a/b:v1")).Images[0]
	must(tr.write("pin.tar", opts, "quay.io/a/b@"+index))
	equal(t, "digest", image.Digest, index)
	equal(t, "children without blobs", len(image.Sparse), 2)
	tr.warned("accepts sparse indexes")
	check(t, tr.verify("tag.tar"))

	lenient := tr.site(registrytest.Options{Sparse: true})
	must(tr.load(lenient, mirror.LoadOptions{}, "tag.tar", "pin.tar"))
	tr.pullable(lenient.Host, "quay.io/a/b:v1", index, "amd64")
	equal(t, "changed again", must(tr.load(lenient, mirror.LoadOptions{}, "tag.tar")).Changed, false)
	// The tag is right already when the other platforms come.
	must(tr.write("all.tar", mirror.WriteOptions{}, "quay.io/a/b:v1"))
	must(tr.load(lenient, mirror.LoadOptions{}, "all.tar"))
	tr.pullable(lenient.Host, "quay.io/a/b:v1", index)

	strict := tr.site()
	loaded := must(tr.load(strict, mirror.LoadOptions{}, "tag.tar")).Images[0]
	tr.warned("refuses sparse indexes")
	tr.pullable(strict.Host, "quay.io/a/b:v1", loaded.Digest)
	equal(t, "changed again", must(tr.load(strict, mirror.LoadOptions{}, "tag.tar")).Changed, false)
	_, err := tr.load(strict, mirror.LoadOptions{}, "pin.tar")
	fails(t, err, "refuses its sparse index", "pinned digest")
}

func TestForeignLayers(t *testing.T) {
	tr := newTrip(t)
	vendor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(registrytest.ForeignLayer.Bytes())
	}))
	defer vendor.Close()
	mixed := registrytest.Image{
		Docker:     true,
		ForeignURL: vendor.URL + "/base",
		Platforms:  []string{"linux/amd64", "windows/amd64:10.0.17763.1", "windows/amd64:10.0.20348.1"},
	}
	index := must(tr.source.Seed("k8s.io/pause:3.9", mixed))
	mixed.Platforms = mixed.Platforms[1:]
	mixed.Single = true
	must(tr.source.Seed("k8s.io/windows:v1", mixed))

	image := must(tr.write("linux.tar", mirror.WriteOptions{}, "k8s.io/pause:3.9")).Images[0]
	equal(t, "digest when Windows is not asked for", image.Digest, index)
	equal(t, "platforms", record.JoinPlatforms(image.Platforms), "linux/amd64")
	tr.warned("without their Windows platforms")
	site := tr.site()
	tr.pullable(site.Host, "k8s.io/pause:3.9", must(tr.load(site, mirror.LoadOptions{}, "linux.tar")).Images[0].Digest)
	_, err := tr.write("x.tar", mirror.WriteOptions{}, "k8s.io/windows:v1")
	fails(t, err, "foreign layers", "--platform")

	withWindows := only("amd64", "windows/amd64:ltsc2019")
	report := must(tr.write("both.tar", withWindows, "k8s.io/pause:3.9", "k8s.io/pause@"+index, "k8s.io/windows:v1"))
	tr.warned("were made ordinary")
	vendor.Close()
	must(tr.load(site, mirror.LoadOptions{}, "both.tar"))
	for _, image := range report.Images {
		if image.Digest == image.SourceDigest || len(image.Sparse) > 0 {
			t.Errorf("%s: want a new digest and no sparse child, got %+v", image.Ref, image)
		}
		tr.pullable(site.Host, image.Ref.Repository()+"@"+image.Digest, image.Digest)
	}
	data := tr.read("both.tar")
	if bytes.Contains(data, []byte(vendor.URL)) || bytes.Contains(data, []byte("foreign.diff")) {
		t.Error("a manifest still has a foreign layer")
	}
}
