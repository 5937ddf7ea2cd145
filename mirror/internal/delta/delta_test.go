package delta_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/opencontainers/go-digest"
	"pgregory.net/rapid"

	"github.com/airgap-tools/airgap/internal/proptest"
	"github.com/airgap-tools/airgap/mirror/internal/delta"
)

// roundTrip returns the patch.
func roundTrip(t rapid.TB, older, newer []byte) []byte {
	t.Helper()
	var patch, rebuilt bytes.Buffer
	if err := delta.Make(context.Background(), &patch, older, newer); err != nil {
		t.Fatal(err)
	}
	if err := delta.Apply(context.Background(), &rebuilt, older, patch.Bytes(), len(newer)); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(rebuilt.Bytes(), newer) {
		t.Fatal("the patch gives other bytes")
	}
	return patch.Bytes()
}

// packed draws a way to make a blob of some bytes.
func packed(t *rapid.T, plain []byte) []byte {
	level := rapid.IntRange(gzip.HuffmanOnly, gzip.BestCompression).Draw(t, "level")
	switch rapid.IntRange(0, 4).Draw(t, "way") {
	case 0:
		return plain
	case 1:
		return inFastGzip(plain, level)
	case 2:
		return inGzip(plain, level, gzip.Header{Name: "layer.tar", Comment: "a test", Extra: []byte("ab\x00\x00")})
	case 3:
		cut := rapid.IntRange(0, len(plain)).Draw(t, "end of the first member")
		padding := []byte{0, 0}
		return slices.Concat(inGzip(plain[:cut], level, gzip.Header{}), inFastGzip(plain[cut:], level), padding)
	default:
		return inGzip(withDebugSection(plain), level, gzip.Header{})
	}
}

func TestAnyBlobIsRebuilt(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		seed := rapid.Uint64Range(0, 1).Draw(t, "seed")
		older := program(0, rapid.IntRange(0, 60).Draw(t, "old functions"), 1)
		newer := program(seed, rapid.IntRange(0, 60).Draw(t, "new functions"), 2)
		newer = append(newer, rapid.SliceOf(rapid.Byte()).Draw(t, "end")...)
		roundTrip(t, packed(t, older), packed(t, newer))
	})
}

func TestMovedAddressesCostLittle(t *testing.T) {
	const functions = 3000
	for name, pack := range map[string]func([]byte) []byte{
		"Go":              func(plain []byte) []byte { return inGzip(plain, gzip.DefaultCompression, gzip.Header{}) },
		"Go, level 1":     func(plain []byte) []byte { return inGzip(plain, gzip.BestSpeed, gzip.Header{}) },
		"klauspost":       func(plain []byte) []byte { return inFastGzip(plain, gzip.DefaultCompression) },
		"an inner stream": func(plain []byte) []byte { return inGzip(withDebugSection(plain), 6, gzip.Header{}) },
	} {
		newer := pack(program(0, functions, 2))
		// A later release of a library may compress in a way that no family predicts.
		if patch := roundTrip(t, pack(program(0, functions, 1)), newer); len(patch) > len(newer)/50 {
			t.Errorf("%s: the patch has %d bytes, and the blob %d", name, len(patch), len(newer))
		}
	}
}

// golden is a patch that a release has made, and that every later one must apply.
type golden struct{ older, patch []byte }

// goldenLayer gives the digest and the size of what each makes. It has a member for each family, made by the real
// program, and one with a stream inside it.
const (
	goldenLayer = "sha256:d5eae2823022f2b038e69fa976bbf8b1e1a5986bfc5aba6111983272ca9d2725"
	goldenSize  = 408529
)

func readGolden(t testing.TB) golden {
	older, oldErr := os.ReadFile(filepath.Join("testdata", "old.gz"))
	patch, patchErr := os.ReadFile(filepath.Join("testdata", "1.patch"))
	if err := errors.Join(oldErr, patchErr); err != nil {
		t.Fatal(err)
	}
	return golden{older, patch}
}

func TestGoldenPatchStillApplies(t *testing.T) {
	g := readGolden(t)
	var layer bytes.Buffer
	if err := delta.Apply(t.Context(), &layer, g.older, g.patch, goldenSize); err != nil {
		t.Fatal(err)
	}
	if got := digest.FromBytes(layer.Bytes()); got != goldenLayer {
		t.Errorf("got %s", got)
	}
}

func TestPatchMustFitItsBlob(t *testing.T) {
	g := readGolden(t)
	for name, c := range map[string]struct {
		older, patch []byte
		size         int
	}{
		"another size": {g.older, g.patch, goldenSize + 1},
		"another base": {g.older[:100], g.patch, goldenSize},
		"cut off":      {g.older, g.patch[:200], goldenSize},
	} {
		if err := delta.Apply(t.Context(), io.Discard, c.older, c.patch, c.size); !errors.Is(err, delta.ErrDamaged) {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}

func FuzzApply(f *testing.F) {
	older := inGzip(withDebugSection(program(0, 20, 1)), 6, gzip.Header{})
	newer := inGzip(withDebugSection(program(0, 20, 2)), 2, gzip.Header{})
	f.Add(roundTrip(f, older, newer))
	f.Fuzz(func(t *testing.T, patch []byte) {
		var out bytes.Buffer
		err := delta.Apply(t.Context(), &out, older, patch, len(newer))
		isWhole := err == nil && out.Len() == len(newer)
		isRefused := errors.Is(err, delta.ErrDamaged) && out.Len() <= len(newer)
		if !isWhole && !isRefused {
			t.Errorf("got %d bytes of %d, and the error %v", out.Len(), len(newer), err)
		}
	})
}

func TestSketchTellsAnOlderVersionFromAnotherProgram(t *testing.T) {
	sketch := func(seed uint64, version int) delta.Sketch {
		return delta.NewSketch(inGzip(program(seed, 1000, version), 1, gzip.Header{}))
	}
	newer := sketch(0, 2)
	if own, other := newer.ShareIn(sketch(0, 1)), newer.ShareIn(sketch(1, 1)); own < 0.5 || other > 0.05 {
		t.Errorf("it shares %.2f with its older version, and %.2f with another", own, other)
	}
}
