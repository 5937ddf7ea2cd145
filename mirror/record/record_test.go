package record

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/mirror/ref"
)

func TestParseRefuses(t *testing.T) {
	someDigest := "sha256:" + strings.Repeat("a", 64)
	for data, want := range map[string]string{
		`{}`:                        `the record has no "format"`,
		`{"format":2,"images":"?"}`: "the bundle needs a newer airgap: it has format 2, and this one reads up to 1",

		`{"format":1,"requires":["x"]}`:           `the bundle needs a newer airgap: it uses the feature "x"`,
		`{"format":1,"images":[{}]}`:              "the record has an image with no name",
		`{"format":1,"omitted":[{"digest":"x"}]}`: `"x" is not a valid digest`,

		`{"format":1,"images":[{"ref":"a","digest":"SUM","tags":["a/b"]}]}`: `"a/b" is not a valid tag`,
		`{"format":1,"charts":[{"name":"../a","version":"1","manifest":"SUM","digest":"SUM"}]}`: `the file name ` +
			`"charts/../a-1.tgz" is not a plain relative path`,
	} {
		if _, err := Parse([]byte(strings.ReplaceAll(data, "SUM", someDigest))); err == nil || err.Error() != want {
			t.Errorf("%s: got %v", data, err)
		}
	}
}

func tagged(tag string) ref.Ref { return ref.Ref{Host: "a.test", Path: "app", Tag: tag} }

func TestFindPrefersTheVeryNameAndThenTheNewer(t *testing.T) {
	set := Set{
		{Images: []Image{
			{Need: Need{Ref: tagged("v1")}, Digest: "old v1"},
			{Need: Need{Ref: tagged("v2")}, Digest: "old v2"},
		}},
		{Images: []Image{{Need: Need{Ref: tagged("v2"), Tags: []string{"v1", "stable"}}, Digest: "new v2"}}},
	}
	for tag, want := range map[string]string{"v1": "old v1", "v2": "new v2", "stable": "new v2", "v3": ""} {
		if image, _ := set.Find(tagged(tag)); image.Digest != want {
			t.Errorf("%s: got %q, want %q", tag, image.Digest, want)
		}
	}
}

func TestALaterBundleMakesUpForWhatWasAbsent(t *testing.T) {
	set := Set{
		{
			Absent:      []Absent{{Need: Need{Ref: tagged("v1")}}, {Need: Need{Ref: tagged("v2")}}},
			AbsentFiles: []AbsentFile{{Name: "carried"}, {Name: "tried again", Reason: "old"}, {Name: "forgotten"}},
		},
		{
			Images:      []Image{{Need: Need{Ref: tagged("v1")}}},
			Files:       []File{{Name: "carried"}},
			AbsentFiles: []AbsentFile{{Name: "tried again", Reason: "new"}},
		},
	}
	for tag, want := range map[string]bool{"v1": false, "v2": true} {
		if _, absent := set.Absent(tagged(tag)); absent != want {
			t.Errorf("%s is absent: got %v", tag, absent)
		}
	}
	want := []AbsentFile{{Name: "forgotten"}, {Name: "tried again", Reason: "new"}}
	if got := set.AbsentFiles(); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestPause(t *testing.T) {
	pause := func(tag, runtime, release string) Image {
		return Image{Need: Need{Ref: tagged(tag), Roles: []Role{{Kind: RolePause, Runtime: runtime, Release: release}}}}
	}
	set := Set{
		{Images: []Image{pause("old", "containerd", ""), pause("kubeadm", "kubeadm", "")}},
		{Images: []Image{pause("new", "containerd", ""), pause("release", "crio", "4.18.1")}},
	}
	for want, got := range map[string][]ref.Ref{
		"old":     set.Pause("containerd", tagged("old")),
		"new":     set.Pause("containerd", tagged("not-bundled")),
		"kubeadm": set.Pause("crio", ref.Ref{}),
		"release": set[1:].Pause("crio", ref.Ref{}),
	} {
		if !slices.Equal(got, []ref.Ref{tagged(want)}) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestReleasesKeepTheirSignatures(t *testing.T) {
	set := Set{
		{Releases: []Release{{Digest: "a"}}},
		{Releases: []Release{{Digest: "a", Signatures: [][]byte{[]byte("signed")}}}},
		{Releases: []Release{{Digest: "a"}}},
	}
	if got := set.Releases(); len(got) != 1 || fmt.Sprintf("%s", got[0].Signatures) != "[signed]" {
		t.Errorf("got %v", got)
	}
}

func TestBefore(t *testing.T) {
	for version, want := range map[string]bool{"4.9.0": true, "v3.11": true, "4.13.0-okd": false, "nightly": false} {
		if got := (Release{Version: version}).Before(4, 13); got != want {
			t.Errorf("%s is before 4.13: got %v", version, got)
		}
	}
}
