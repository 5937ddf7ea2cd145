package yamldoc

import (
	"encoding/json"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/airgap-tools/airgap/internal/proptest"
	"github.com/airgap-tools/airgap/internal/text"
)

const testPrefix = "reg.site/"

// scalarsIn returns the scalars at and below some nodes. It asks each node for its line, which must not panic.
func scalarsIn(nodes []*Node) []*Node {
	var scalars []*Node
	for _, n := range nodes {
		n.Line()
		if n.Kind == Scalar {
			scalars = append(scalars, n)
		}
		scalars = append(scalars, scalarsIn(n.content)...)
	}
	return scalars
}

// checkPrefixing puts testPrefix before one scalar of a text, and checks the result. It returns the editor's refusal.
func checkPrefixing(t rapid.TB, in string, pick int) error {
	roots, err := Parse(in)
	scalars := scalarsIn(roots)
	if err != nil || len(scalars) == 0 {
		return nil
	}
	pick %= len(scalars)
	var e Editor
	e.Splice(scalars[pick], 0, 0, testPrefix)
	edits, err := e.Edits()
	if err != nil {
		return err
	}
	out, _ := text.Apply(in, edits)
	again, err := Parse(out)
	if err != nil || scalarsIn(again)[pick].Value != testPrefix+scalars[pick].Value {
		t.Errorf("wrote %q, %v", out, err)
	}
	return nil
}

// FuzzLocator checks that every scalar is found where it stands: an edit is made as asked, or refused.
func FuzzLocator(f *testing.F) {
	for _, seed := range []string{
		"a: 'x'\nb: [&c y, *c]",
		"a: >\n  x\n  y\n",
		`{"a": ["\u00e9", null]}`,
		"- ? a\n  : \"b\\\n   c\"\n-\n",
	} {
		f.Add(seed, uint8(1))
	}
	f.Fuzz(func(t *testing.T, in string, pick uint8) {
		_ = checkPrefixing(t, in, int(pick)) // any text may be refused
	})
}

// TestWrittenDocumentsCanBeEdited checks that no edit is refused in what the usual encoders write.
func TestWrittenDocumentsCanBeEdited(t *testing.T) {
	key := rapid.StringMatching(`[a-cé]{1,3}`)
	value := rapid.StringMatching(`[a-z1é'"#\[][a-z1é😀 :,'"#\\\n]{0,12}`)
	encoders := []func(any) ([]byte, error){yaml.Marshal, json.Marshal}
	proptest.Check(t, func(t *rapid.T) {
		content := rapid.MapOf(key, rapid.SliceOf(value)).Draw(t, "content")
		encode := rapid.SampledFrom(encoders).Draw(t, "encoder")
		in, err := encode(content)
		if err != nil {
			t.Fatal(err)
		}
		if err := checkPrefixing(t, string(in), rapid.IntMin(0).Draw(t, "pick")); err != nil {
			t.Errorf("%q: %v", in, err)
		}
	})
}
