package archive

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/oci"
)

const contentsFirstLine = "airgap bundle contents 1\n"

// tableOfContents is the file airgap.toc. After its first line it has "key FINGERPRINT" if the bundle is signed, and
// then "KIND DIGEST SIZE NAME" for each entry.
type tableOfContents struct {
	key     string
	entries []Entry
}

func (t tableOfContents) marshal() []byte {
	data := []byte(contentsFirstLine)
	if t.key != "" {
		data = fmt.Appendf(data, "key %s\n", t.key)
	}
	for _, entry := range t.entries {
		data = fmt.Appendf(data, "%s %s %d %s\n", entry.Kind, entry.Digest, entry.Size, entry.Name)
	}
	return data
}

func parseContents(data []byte) (tableOfContents, error) {
	body, ok := strings.CutPrefix(string(data), contentsFirstLine)
	if !ok || !strings.HasSuffix(body, "\n") {
		return tableOfContents{}, errors.New("it is not a table of contents")
	}
	var table tableOfContents
	table.key, body = cutKeyLine(body)

	seen := map[string]bool{}
	for line := range strings.Lines(body) {
		entry, ok := parseEntry(line)
		if !ok || seen[entry.Name] || !table.mayGoOnWith(entry) {
			return tableOfContents{}, fmt.Errorf("the line %.200q is not valid", strings.TrimSpace(line))
		}
		seen[entry.Name] = true
		table.entries = append(table.entries, entry)
	}
	if len(table.entries) < len(listedHead) {
		return tableOfContents{}, errors.New("it does not list the head")
	}
	return table, nil
}

// cutKeyLine takes off the first line if it names a key.
func cutKeyLine(body string) (key, rest string) {
	line, rest, _ := strings.Cut(body, "\n")
	key, ok := strings.CutPrefix(line, "key ")
	if !ok || digest.Digest(key).Validate() != nil {
		return "", body
	}
	return key, rest
}

func parseEntry(line string) (Entry, bool) {
	fields := strings.Split(strings.TrimSuffix(line, "\n"), " ")
	if len(fields) != 4 {
		return Entry{}, false
	}
	size, err := strconv.ParseInt(fields[2], 10, 64)
	if err != nil || size < 0 {
		return Entry{}, false
	}
	entry := Entry{Kind: Kind(fields[0]), Digest: digest.Digest(fields[1]), Size: size, Name: fields[3]}
	if entry.Digest.Validate() != nil {
		return Entry{}, false
	}
	// No read would ever check an empty entry.
	if size == 0 && entry.Digest != entry.Digest.Algorithm().FromBytes(nil) {
		return Entry{}, false
	}
	return entry, true
}

// mayGoOnWith reports whether an entry may come next: first the head, then the manifests, then the blobs.
func (t tableOfContents) mayGoOnWith(next Entry) bool {
	count := len(t.entries)
	if count < len(listedHead) {
		return next.Kind == Head && next.Name == listedHead[count]
	}
	if next.Name != blobName(next.Digest) {
		return false
	}
	switch next.Kind {
	case Manifest:
		return next.Size <= oci.MaxManifest && t.entries[count-1].Kind != Blob
	case Blob:
		return next.Size <= oci.MaxBlob
	default:
		return false
	}
}
