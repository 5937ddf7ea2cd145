package fetch

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"sync"

	"go.yaml.in/yaml/v3"
)

const (
	// maxIndex is ten times the largest public index.
	maxIndex = 256 << 20
	// pieceSize is how much of an index is parsed at once. Parsed YAML takes some thirty times its size.
	pieceSize = 256 << 10
)

var (
	errNoIndex = errors.New("its index.yaml is not a chart repository's")
	// parsingWhole is held while an index is parsed in one piece, so that the memory of several does not add up.
	parsingWhole sync.Mutex
)

// index is what is needed of a repository's index.yaml: the versions of each chart.
type index map[string][]listing

type listing struct {
	Version string   `yaml:"version" json:"version"`
	Digest  string   `yaml:"digest" json:"digest"`
	URLs    []string `yaml:"urls" json:"urls"`
}

// index downloads a repository's index, and parses it unless the cache has the slim form of those very bytes.
func (f *Fetcher) index(ctx context.Context, from helmRepository) (index, error) {
	location, err := from.file("index.yaml")
	if err != nil {
		return nil, err
	}
	return f.indexes.get(location.url.String(), func() (index, error) {
		full, err := f.cache.spool(func(to io.Writer) error { return f.download(ctx, location, to, maxIndex) })
		defer os.Remove(full.path)
		if err != nil {
			return nil, err
		}
		slim, err := f.cache.derived("index 1 "+full.digest.String(), func(to io.Writer) error {
			parsed, err := parseIndex(full.path)
			return errors.Join(err, json.NewEncoder(to).Encode(parsed))
		})
		if err != nil {
			return nil, err
		}
		data, err := os.ReadFile(slim.path)
		if err != nil {
			return nil, err
		}
		var parsed index
		return parsed, json.Unmarshal(data, &parsed)
	})
}

func parseIndex(path string) (index, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if parsed, ok := parseInPieces(file); ok {
		return parsed, nil
	}

	parsingWhole.Lock()
	defer parsingWhole.Unlock()
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var whole struct{ Entries index }
	if json.Unmarshal(data, &whole) != nil && yaml.Unmarshal(data, &whole) != nil {
		return nil, errNoIndex
	}
	return whole.Entries, nil
}

// parseInPieces reads an index in the block style that Helm writes. It reports false for any other.
func parseInPieces(from io.Reader) (index, bool) {
	p := &pieces{parsed: index{}}
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, pieceSize)
	inEntries := false
	for lines.Scan() {
		line := lines.Bytes()
		text := bytes.TrimLeft(line, " ")
		isEmpty := len(text) == 0 || text[0] == '#'
		if !isEmpty && len(text) == len(line) {
			inEntries = string(bytes.TrimSpace(line)) == "entries:"
		} else if inEntries {
			p.add(line, len(line)-len(text), isEmpty)
		}
	}
	p.flush()
	return p.parsed, lines.Err() == nil && !p.failed && len(p.parsed) > 0
}

// pieces cuts the lines under "entries" before a chart's name or one of its versions.
type pieces struct {
	parsed                 index
	failed                 bool
	piece                  []byte
	name                   []byte // the line that names the current chart
	nameIndent, itemIndent int    // 0 until they are known
}

func (p *pieces) add(line []byte, indent int, isEmpty bool) {
	isItem := !isEmpty && line[indent] == '-'
	switch {
	case isEmpty:
	case !isItem && (p.nameIndent == 0 || indent == p.nameIndent):
		p.flush()
		p.name = append(bytes.Clone(line), '\n')
		p.nameIndent = indent
		p.itemIndent = 0
	case isItem && p.itemIndent == 0:
		p.itemIndent = indent
	case isItem && indent == p.itemIndent && len(p.piece) > pieceSize:
		p.flush()
		p.piece = append(p.piece, p.name...)
	}
	p.piece = append(append(p.piece, line...), '\n')
}

func (p *pieces) flush() {
	var part index
	p.failed = p.failed || yaml.Unmarshal(p.piece, &part) != nil
	for name, versions := range part {
		p.parsed[name] = append(p.parsed[name], versions...)
	}
	p.piece = p.piece[:0]
}
