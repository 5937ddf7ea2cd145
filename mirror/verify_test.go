package mirror_test

import (
	"archive/tar"
	"bytes"
	"crypto/ed25519"
	"slices"
	"testing"

	"github.com/airgap-tools/airgap/mirror"
)

func TestAKeyPassesOnlySignedBytes(t *testing.T) {
	tr := newTrip(t)
	keys := must(mirror.ReadPublicKeys("testdata/format-1.pub"))
	signed := fixture("format-1.tar")
	tape := make([]byte, 10240)
	withHeaders := func(edit func(*tar.Header)) []byte {
		return repack(signed, func(header *tar.Header, content []byte) []byte {
			edit(header)
			return content
		})
	}
	inPadding := slices.Concat(signed, tape)
	copy(inPadding[512+100:], "hidden")
	comment := func(h *tar.Header) { h.Format, h.PAXRecords = tar.FormatPAX, map[string]string{"comment": "hidden"} }

	for name, c := range map[string]struct {
		data   []byte
		passes bool
	}{
		"as signed":    {signed, true},
		"from a tape":  {slices.Concat(signed, tape), true},
		"an owner":     {withHeaders(func(h *tar.Header) { h.Uname = "hidden" })[:len(signed)], false},
		"a PAX record": {withHeaders(comment), false},
		"in padding":   {inPadding, false},
		"a folder":     {repack(signed, keepContent, tar.Header{Name: "blobs/", Typeflag: tar.TypeDir}), false},
	} {
		tr.put("b.tar", c.data)
		for _, bundle := range append(tr.open("b.tar"), must(mirror.OpenStream("pipe", bytes.NewReader(c.data)))) {
			check(t, bundle.CheckSignature(keys...))
			_, err := mirror.Verify(t.Context(), []*mirror.Bundle{bundle}, nil)
			if passes := err == nil; passes != c.passes {
				t.Errorf("%s, from %s: got %v", name, bundle.Name, err)
			}
		}
	}
}

func keepContent(_ *tar.Header, content []byte) []byte { return content }

func TestAKeyPassesNothingBesideTheVolumes(t *testing.T) {
	tr := newTrip(t)
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	tr.seed(appImage, layer("data", 100_000))
	must(tr.write("b.tar", mirror.WriteOptions{Key: key, Split: 50_000}, appImage))
	verify := func() error {
		bundles := tr.open("b.tar")
		check(t, bundles[0].CheckSignature(key.Public()))
		_, err := mirror.Verify(t.Context(), bundles, nil)
		return err
	}
	check(t, verify())

	tr.put("b.tar.sha256", append(tr.read("b.tar.sha256"), "hidden"...))
	tr.put("b.tar.000", []byte("hidden"))
	fails(t, verify(), "b.tar.sha256 holds something else", "b.tar.000 is named as a volume")
}
