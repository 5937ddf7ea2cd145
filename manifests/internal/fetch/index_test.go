package fetch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnIndexIsReadInAnyStyle(t *testing.T) {
	const entry = "  - description: |\n      - no item\n\n    urls: [web.tgz]\n    version: 1.10\n"
	const block = "apiVersion: v1\nentries:\n  db: []\n  web:\n" + entry
	const many = 2 * pieceSize / len(entry)
	for name, c := range map[string]struct {
		text string
		want int
	}{
		"as Helm writes it":   {block + "generated: today\n", 1},
		"in several pieces":   {block + strings.Repeat(entry, many), 1 + many},
		"with a BOM and CRLF": {"\ufeff" + strings.ReplaceAll(block, "\n", "\r\n"), 1},
		"JSON":                {`{"entries": {"web": [{"version": "1.10", "urls": ["web.tgz"]}]}}`, 1},
		"with an alias":       {"entries:\n  db: &same\n" + entry + "  web: *same\n", 1},
	} {
		path := filepath.Join(t.TempDir(), "index.yaml")
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		parsed, err := parseIndex(path)
		if versions := parsed["web"]; err != nil || len(versions) != c.want || versions[0].Version != "1.10" {
			t.Errorf("%s: got %d versions and the error %v, want %d", name, len(versions), err, c.want)
		}
	}
}
