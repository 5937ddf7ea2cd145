// Package project reads airgap.yaml, whose keys stand for arguments and flags.
package project

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/text"
)

// Names are the files that commands look for in the current folder. The first that is there counts.
var Names = []string{"airgap.yaml", "airgap.yml"}

// maxMiB holds some 100,000 image names.
const maxMiB = 8

// Setting is a key of the file, as the values of a flag.
type Setting struct {
	Key    string
	Flag   string // "" for the inputs, which are arguments
	Values []string
	Line   int
}

// IsInputs reports whether the values stand for arguments, and not for a flag.
func (s Setting) IsInputs() bool { return s.Flag == "" }

// Read returns the settings in a file, and every mistake in it with its line.
func Read(file string) ([]Setting, error) {
	in, err := os.Open(file)
	if err != nil {
		return nil, fmt.Errorf("cannot read the settings: %w", err)
	}
	defer in.Close()
	root, err := parse(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if root == nil {
		return nil, nil
	}
	r := &reader{file: file}
	settings := r.settings(root)
	return settings, errors.Join(r.mistakes...)
}

// parse returns the file's one mapping, or nil if it is empty.
func parse(in io.Reader) (*yaml.Node, error) {
	data, err := readUTF8(in)
	if err != nil {
		return nil, err
	}
	var root *yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if err != nil {
			return nil, syntaxError(err)
		}
		content := document.Content[0]
		if isNull(content) {
			continue
		}
		if root != nil || content.Kind != yaml.MappingNode {
			return nil, fmt.Errorf("line %d: expected one mapping, with keys such as inputs and registry", content.Line)
		}
		root = content
	}
}

func readUTF8(in io.Reader) ([]byte, error) {
	const limit = maxMiB << 20
	data, err := io.ReadAll(io.LimitReader(in, limit+1))
	if err != nil {
		return nil, err
	}
	if len(data) > limit {
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxMiB)
	}
	return text.UTF8(data)
}

// syntaxError cuts the library's name from its message, since it offers the line and cause in no other form.
func syntaxError(err error) error {
	return hint.Errorf("%s", strings.TrimPrefix(err.Error(), "yaml: ")).
		WithFix("correct the YAML; a value that begins with * needs quotes")
}

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }
