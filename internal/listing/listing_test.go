package listing

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

var sample = &record.Record{
	Images: []record.Image{{
		Need: record.Need{
			Ref:     ref.Ref{Host: "a.test", Path: "team/app", Tag: "v1"},
			Roles:   []record.Role{{Kind: record.RolePause}},
			Origins: []record.Origin{{File: "a.yaml", Line: 3}},
		},
		Digest:       "sha256:1",
		SourceDigest: "sha256:2",
		Size:         10,
		Platforms:    []record.Platform{{OS: "linux", Architecture: "amd64"}},
		Attachments:  []record.Attachment{{Tag: "sha256-1.sig", Digest: "sha256:3", Size: 20}},
	}},
	Charts:  []record.Chart{{Name: "web", Version: "1.0", Digest: "sha256:4", Size: 30}},
	Files:   []record.File{{Name: "a.iso", Digest: "sha256:5", Size: 40}},
	Omitted: []record.Omitted{{Digest: "sha256:5"}},
}

func TestCSV(t *testing.T) {
	const want = `kind,name,digest,size,platforms,source,reason
image,a.test/team/app:v1,sha256:1,10,linux/amd64,a.test/team/app@sha256:2,` +
		`the pause image of the nodes; needed by a.yaml:3
attachment,a.test/team/app:sha256-1.sig,sha256:3,20,,a.test/team/app@sha256:3,sig attached to a.test/team/app:v1
chart,web:1.0,sha256:4,30,,local,named as an input
file,a.iso,sha256:5,40,,local,named as a file to carry; its bytes crossed in an earlier bundle
`
	var out bytes.Buffer
	if err := CSV(&out, sample); err != nil || out.String() != want {
		t.Errorf("got %v and\n%s", err, &out)
	}
}

func TestCycloneDXNamesAnImageForScanners(t *testing.T) {
	var out bytes.Buffer
	if err := CycloneDX(&out, Crossing{Record: sample}); err != nil {
		t.Fatal(err)
	}
	var document struct{ Components []struct{ Type, Purl string } }
	if err := json.Unmarshal(out.Bytes(), &document); err != nil || len(document.Components) != 4 {
		t.Fatalf("got %v and\n%s", err, &out)
	}
	const want = "pkg:oci/app@sha256%3A1?repository_url=a.test%2Fteam%2Fapp&tag=v1"
	if image := document.Components[0]; image.Type != "container" || image.Purl != want {
		t.Errorf("got %+v", image)
	}
}

func TestTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"deploy/api.yaml:3; b.yaml": "deploy/api.yaml:3; b.yaml",
		"=1+1":                      "'=1+1",
		"\t@SUM(A1)":                "' @SUM(A1)",
		"-2":                        "'-2",
		"a;=1+1":                    "a;'=1+1",
		"a\r\n=1":                   "a  =1",
		"1.10":                      "'1.10",
	} {
		if got := cell(text); got != want {
			t.Errorf("cell(%q) = %q, want %q", text, got, want)
		}
	}
}
