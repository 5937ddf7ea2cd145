package archive

import (
	"testing"

	"github.com/opencontainers/go-digest"
)

func TestTableOfContentsHasOneOrder(t *testing.T) {
	head := []Entry{headEntry(layoutName, nil), headEntry(indexName, nil), headEntry(recordName, nil)}
	entry := func(kind Kind, content string, size int64) Entry {
		d := digest.FromString(content)
		return Entry{Kind: kind, Digest: d, Name: blobName(d), Size: size}
	}
	manifest := entry(Manifest, "m", 1)
	blob := entry(Blob, "b", 1)
	for name, c := range map[string]struct {
		content []Entry
		valid   bool
	}{
		"manifests, then blobs":          {content: []Entry{manifest, blob}, valid: true},
		"a manifest after a blob":        {content: []Entry{blob, manifest}},
		"a blob twice":                   {content: []Entry{blob, blob}},
		"more of the head":               {content: []Entry{entry(Head, "h", 1)}},
		"a negative size":                {content: []Entry{entry(Blob, "b", -1)}},
		"no bytes, with another digest":  {content: []Entry{entry(Blob, "b", 0)}},
		"a name that is not of a digest": {content: []Entry{{Kind: Blob, Digest: blob.Digest, Name: "b", Size: 1}}},
	} {
		written := tableOfContents{key: digest.FromString("key").String(), entries: append(head, c.content...)}
		read, err := parseContents(written.marshal())
		if (err == nil) != c.valid {
			t.Errorf("%s: got %v", name, err)
		}
		if c.valid && string(read.marshal()) != string(written.marshal()) {
			t.Errorf("%s: reads back as %s", name, read.marshal())
		}
	}
}
