package mirror_test

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func (tr *trip) since(files ...string) mirror.WriteOptions {
	for i, file := range files {
		files[i] = tr.path(file)
	}
	return mirror.WriteOptions{Since: must(mirror.ReadBase(files...))}
}

func TestDeltas(t *testing.T) {
	tr := newTrip(t)
	base := layer("base", 500_000)
	second := layer("second", 200_000)
	tr.seed("quay.io/a/app:v1", base)
	tr.seed("quay.io/a/old:v1")
	must(tr.write("1.tar", mirror.WriteOptions{}, "quay.io/a/app:v1", "quay.io/a/old:v1"))
	moved := tr.seed("quay.io/a/app:v1", base, second)
	other := tr.seed("quay.io/a/other:v1", base)
	delta := must(tr.write("2.tar", tr.since("1.tar"), "quay.io/a/app:v1", "quay.io/a/other:v1"))
	third := tr.seed("quay.io/a/third:v1", base, second, layer("third", 10))
	last := must(tr.write("3.tar", tr.since("2.tar"), "quay.io/a/third:v1"))
	if delta.Size > 230_000 || last.Size > 30_000 {
		t.Errorf("the deltas have %d and %d bytes", delta.Size, last.Size)
	}
	changes := must(tr.since("1.tar").Since.Compare(delta.Record))
	equal(t, "changes", fmt.Sprint(len(changes.Added), len(changes.Removed), len(changes.Moved)), "1 1 1")
	equal(t, "added", changes.Added[0].Ref, "quay.io/a/other:v1")
	equal(t, "removed", changes.Removed[0].Ref, "quay.io/a/old:v1")
	equal(t, "moved", changes.Moved[0].Ref, "quay.io/a/app:v1")

	equal(t, "what a lone delta relies on", len(must(mirror.Verify(t.Context(), tr.open("3.tar"), nil)).ReliesOn), 2)
	chain := must(mirror.Verify(t.Context(), tr.open("1.tar", "2.tar", "3.tar"), nil))
	equal(t, "what a chain relies on", len(chain.ReliesOn), 0)
	fails(t, tr.verify("1.tar", "3.tar"), "quay.io/a/third:v1 needs the blob")
	_, err := tr.serve(mirror.ServeOptions{}, "2.tar")
	fails(t, err, "quay.io/a/other:v1", "give the base")
	url := must(tr.serve(mirror.ServeOptions{}, "1.tar", "2.tar"))
	tr.pullable(strings.TrimPrefix(url, "http://"), "quay.io/a/app:v1", moved)

	site := tr.site()
	_, err = tr.load(site, mirror.LoadOptions{}, "2.tar")
	fails(t, err, "quay.io/a/app:v1 needs blobs", digestOf(base))
	equal(t, "writes without the base", count(site.Requests(), "/uploads/"), 0)
	for _, file := range []string{"1.tar", "2.tar", "3.tar"} {
		must(tr.load(site, mirror.LoadOptions{}, file))
	}
	together := tr.site()
	must(tr.load(together, mirror.LoadOptions{}, "1.tar", "2.tar", "3.tar"))
	equal(t, "changed again", must(tr.load(together, mirror.LoadOptions{}, "1.tar", "2.tar", "3.tar")).Changed, false)
	for _, r := range []*registrytest.Registry{site, together} {
		tr.pullable(r.Host, "quay.io/a/app:v1", moved)
		tr.pullable(r.Host, "quay.io/a/other:v1", other)
		tr.pullable(r.Host, "quay.io/a/third:v1", third)
	}

	// Under other names, the catalog finds the base's blobs.
	renamed := tr.site()
	must(tr.load(renamed, mirror.LoadOptions{Mapping: must(ref.NewMapping(renamed.Host, ref.LayoutFlat))}, "1.tar"))
	must(tr.load(renamed, mirror.LoadOptions{}, "2.tar"))
	tr.pullable(renamed.Host, "quay.io/a/other:v1", other)
}

func TestInventoryRepairsASite(t *testing.T) {
	var l link
	tr := newTrip(t)
	kept := layer("kept", 500_000)
	lost := layer("lost", 100_000)
	want := tr.seed("quay.io/a/app:v1", kept, lost)
	must(tr.write("1.tar", mirror.WriteOptions{}, "quay.io/a/app:v1"))
	site := tr.site(l.options())
	must(tr.load(site, mirror.LoadOptions{}, "1.tar"))
	check(t, os.Remove(site.BlobFile(digestOf(lost))))
	mapping := must(ref.NewMapping(site.Host, ""))
	client := newClient(mirror.ClientOptions{})
	must(must(mirror.TakeInventory(t.Context(), client, mapping, nil)).Save(tr.path("have.json")))

	l.set(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if strings.Contains(req.URL.Path, "_catalog") {
			http.NotFound(w, req)
			return
		}
		next.ServeHTTP(w, req)
	})
	_, err := mirror.TakeInventory(t.Context(), client, mapping, nil)
	fails(t, err, "--bundle")
	fromBundle := must(mirror.TakeInventory(t.Context(), client, mapping, tr.since("1.tar").Since.Records()))
	equal(t, "an inventory from the bundle differs", must(fromBundle.Save(tr.path("have.json"))), false)

	added := tr.seed("quay.io/a/new:v1", kept)
	report := must(tr.write("2.tar", tr.since("have.json"), "quay.io/a/app:v1", "quay.io/a/new:v1"))
	equal(t, "the delta has the lost layer and not the other", report.Size > 100_000 && report.Size < 130_000, true)
	changes := must(tr.since("have.json").Since.Compare(report.Record))
	equal(t, "changes", fmt.Sprint(len(changes.Added), len(changes.Removed), len(changes.Moved)), "1 0 0")
	must(tr.load(site, mirror.LoadOptions{}, "2.tar"))
	tr.pullable(site.Host, "quay.io/a/app:v1", want)
	tr.pullable(site.Host, "quay.io/a/new:v1", added)

	check(t, os.Remove(site.BlobFile(digestOf(kept))))
	equal(t, "blobs that --deep repairs", must(tr.load(site, mirror.LoadOptions{Deep: true}, "1.tar")).Blobs, 1)
}

func TestVolumes(t *testing.T) {
	tr := newTrip(t)
	want := tr.seed("quay.io/a/b:v1", layer("long", 450_000), layer("a", 70_000), layer("b", 60_000))
	tr.seed("quay.io/a/c:v1", layer("foreign", 590_000))
	split := mirror.WriteOptions{Split: 100_000}
	must(tr.write("one.tar", mirror.WriteOptions{}, "quay.io/a/b:v1"))
	must(tr.write("foreign.tar", split, "quay.io/a/c:v1"))
	must(tr.write("s.tar", mirror.WriteOptions{Split: 1000}, "quay.io/a/b:v1"))
	check(t, tr.verify("s.tar"))
	tr.put("s.tar.2025", tr.read("one.tar"))
	report := must(tr.write("s.tar", split, "quay.io/a/b:v1"))
	check(t, tr.verify("s.tar.2025", "s.tar"))
	check(t, os.Remove(tr.path("s.tar.2025")))
	equal(t, "files, with none left of the earlier set", count(tr.files(), "s.tar"), len(report.Output))
	equal(t, "changed again", must(tr.write("s.tar", split, "quay.io/a/b:v1")).Changed, false)
	var joined, sums []byte
	for _, path := range report.Output[:len(report.Output)-1] {
		data := must(os.ReadFile(path))
		equal(t, "within the size", len(data) <= 100_000, true)
		joined = append(joined, data...)
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), filepath.Base(path))
	}
	equal(t, "joined", bytes.Equal(joined, tr.read("one.tar")), true)
	equal(t, "checksums", string(tr.read("s.tar.sha256")), string(sums))
	site := tr.site()
	must(tr.load(site, mirror.LoadOptions{}, "s.tar.001"))
	tr.pullable(site.Host, "quay.io/a/b:v1", want)

	saved := map[string][]byte{}
	for _, file := range tr.files() {
		saved[file] = tr.read(file)
	}
	for _, c := range []struct {
		changes map[string]string // a volume, and the file whose content it gets
		want    string
	}{
		{map[string]string{"s.tar.001": ""}, "s.tar.001 is missing"},
		{map[string]string{"s.tar.003": ""}, "s.tar.003 is missing"},
		{map[string]string{"s.tar.006": ""}, "s.tar.006 is missing"},
		{map[string]string{"s.tar.002": "s.tar.003", "s.tar.003": "s.tar.002"}, "s.tar.002 holds what belongs in"},
		{map[string]string{"s.tar.001": "s.tar.005", "s.tar.005": "s.tar.001"}, "s.tar.001 holds what belongs in"},
		{map[string]string{"s.tar.003": "foreign.tar.003"}, "s.tar.003 does not match its checksum"},
		{map[string]string{"s.tar.001": "foreign.tar.001"}, "s.tar.001 does not match its checksum"},
		{
			map[string]string{"s.tar.005": "foreign.tar.005", "s.tar.sha256": ""},
			"s.tar.005 does not hold what belongs there",
		},
		{map[string]string{"s.tar.002": "s.tar.006", "s.tar.sha256": ""}, "s.tar.002 has "},
		{map[string]string{"s.tar.003": "foreign.tar.003", "s.tar.sha256": ""}, "the damage is in"},
	} {
		for file, from := range c.changes {
			tr.put(file, saved[from])
			if from == "" {
				check(t, os.Remove(tr.path(file)))
			}
		}
		b, err := mirror.Open(tr.path("s.tar"))
		if err == nil {
			_, err = mirror.Verify(t.Context(), []*mirror.Bundle{b}, nil)
			empty := tr.site()
			_, loadErr := tr.loadBundles(empty, mirror.LoadOptions{}, b)
			fails(t, loadErr, c.want)
			equal(t, "tag", empty.Digest("quay.io/a/b", "v1"), "")
			check(t, b.Close())
		}
		fails(t, err, c.want)
		for file := range c.changes {
			tr.put(file, saved[file])
		}
	}
}

func TestSigning(t *testing.T) {
	tr := newTrip(t)
	tr.seed("quay.io/a/b:v1", layer("a", 100))
	_, edKey, _ := ed25519.GenerateKey(nil)
	stranger, _, _ := ed25519.GenerateKey(nil)
	p256Key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	p384Key := must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader))
	for _, key := range []crypto.Signer{edKey, p256Key, p384Key} {
		must(tr.write("a.tar", mirror.WriteOptions{Key: key}, "quay.io/a/b:v1"))
		must(tr.write("b.tar", mirror.WriteOptions{Key: key}, "quay.io/a/b:v1"))
		equal(t, "reproducible", bytes.Equal(tr.read("a.tar"), tr.read("b.tar")), true)
		check(t, tr.open("a.tar")[0].CheckSignature(stranger, key.Public()))
		fails(t, tr.open("a.tar")[0].CheckSignature(stranger), "not by the key given")
	}
	must(tr.write("plain.tar", mirror.WriteOptions{}, "quay.io/a/b:v1"))
	fails(t, tr.open("plain.tar")[0].CheckSignature(edKey.Public()), "is not signed")

	// Any one byte that changes is found, be it in a name, a header, padding or the signature.
	must(tr.write("a.tar", mirror.WriteOptions{Key: edKey}, "quay.io/a/b:v1"))
	data := tr.read("a.tar")
	for at := 0; at < len(data); at += 29 {
		data[at] ^= 4
		tr.put("b.tar", data)
		data[at] ^= 4
		b, err := mirror.Open(tr.path("b.tar"))
		if err != nil {
			continue
		}
		_, err = mirror.Verify(t.Context(), []*mirror.Bundle{b}, nil)
		if err == nil && b.CheckSignature(edKey.Public()) == nil {
			t.Errorf("a change at byte %d goes unnoticed", at)
		}
		check(t, b.Close())
	}
}
