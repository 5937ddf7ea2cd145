package record

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/mirror/ref"
)

const movingTag = "quay.io/acme/app:stable"

// withVersion returns a record in which movingTag has a version. It is a delta if it follows anything.
func withVersion(t *testing.T, version string, follows ...string) *Record {
	name, err := ref.Parse(movingTag)
	if err != nil {
		t.Fatal(err)
	}
	image := Image{Need: Need{Ref: name}, Digest: digest.FromString(version).String()}
	return &Record{Format: Format, Images: []Image{image}, Delta: follows != nil, Follows: follows}
}

func inSite(version string) string { return Version(movingTag, digest.FromString(version).String()) }

func TestOrder(t *testing.T) {
	all := map[string]*Record{"base": withVersion(t, "1"), "side": withVersion(t, "side")}
	all["next"] = withVersion(t, "2", all["base"].ID())
	all["last"] = withVersion(t, "3", all["base"].ID(), all["next"].ID())
	all["sibling"] = withVersion(t, "4", all["base"].ID())
	all["1to2"] = withVersion(t, "2", inSite("1"))
	all["2to3"] = withVersion(t, "3", inSite("2"))
	all["3to1"] = withVersion(t, "1", inSite("3"))
	all["nameless"] = withVersion(t, "5")
	all["nameless"].Omitted = []Omitted{{Digest: digest.FromString("layer").String()}}

	for given, want := range map[string]string{
		"base last next":      "base next last",
		"last next base":      "base next last",
		"last base":           "base last",
		"next base side":      "base next side",
		"side base":           "side base",
		"sibling next base":   "base sibling next",
		"2to3 1to2 base":      "base 1to2 2to3",
		"1to2 2to3 3to1":      "1to2 2to3 3to1",
		"base 3to1 2to3 1to2": "base 1to2 2to3 3to1",
		"nameless base":       "base nameless",
		"base nameless side":  "base nameless side",
	} {
		ordered := Order(strings.Fields(given), func(name string) *Record { return all[name] })
		if got := strings.Join(ordered, " "); got != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}

// Deltas hold the IDs that earlier releases have worked out, so this value may never change.
func TestIDIsStable(t *testing.T) {
	data, err := json.Marshal(withVersion(t, "1"))
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	want := digest.FromString(movingTag + " " + digest.FromString("1").String()).String()
	if got := parsed.ID(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
