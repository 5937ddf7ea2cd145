package source

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/airgap-tools/airgap/internal/yamldoc"
)

// Documents parses the file, if it is YAML or JSON. Most plain text is one YAML scalar, which does not count.
func (f *File) Documents() ([]*yamldoc.Node, bool) {
	roots, err := yamldoc.Parse(f.ValidUTF8())
	if err != nil {
		return nil, false
	}
	for _, root := range roots {
		if root.Kind == yamldoc.Scalar {
			return nil, false
		}
	}
	return roots, true
}

// ValidUTF8 returns the text with each byte that is not UTF-8, such as a Latin-1 letter in a comment, replaced
// by one that is. The file then parses, and every offset holds.
func (f *File) ValidUTF8() string {
	if utf8.ValidString(f.Text) {
		return f.Text
	}
	valid := []byte(f.Text)
	for i, r := range f.Text {
		if r == utf8.RuneError && !strings.HasPrefix(f.Text[i:], string(utf8.RuneError)) {
			valid[i] = '_'
		}
	}
	return string(valid)
}

// IsTrue reads a boolean as the YAML 1.1 parser of Kubernetes' own tools does.
func IsTrue(value string) bool {
	return slices.Contains([]string{"true", "yes", "on", "y"}, strings.ToLower(value))
}

// FromBase64 decodes a value that may be broken into lines.
func FromBase64(encoded string) (string, error) {
	plain, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded), ""))
	return string(plain), err
}
