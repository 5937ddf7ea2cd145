package source

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/text"
)

const (
	// MaxFileSize is several times a dump of every object in a large cluster.
	MaxFileSize = 256 << 20
	// sniffSize is how much of a file tells text from binary, so that a bundle lying in a folder is not read.
	sniffSize = 8 << 10
)

// Files reads each file once, however many paths lead to it, so that all edits to it meet.
type Files struct {
	stdin io.Reader

	mu    sync.Mutex
	known map[string]*File // by Identity
}

// NewFiles returns a reader of this host's files. stdin may be nil.
func NewFiles(stdin io.Reader) *Files {
	if stdin == nil {
		stdin = strings.NewReader("")
	}
	return &Files{stdin: stdin, known: map[string]*File{}}
}

// With returns a reader that gives the same files as s, with some texts changed and some files added.
func (s *Files) With(texts map[*File]string, created []Created) *Files {
	after := NewFiles(nil)
	for identity, file := range s.known {
		changed := *file
		if content, ok := texts[file]; ok {
			changed.Text = content
		}
		after.known[identity] = &changed
	}
	for _, file := range created {
		after.known[Identity(file.Path)] = &File{Input: file.Input, Text: file.Text}
	}
	return after
}

// Known returns the file at a path if it has been read or added, or else nil.
func (s *Files) Known(path string) *File { return s.lookUp(Identity(path)) }

// Read returns the file at in.Path. It keeps the names under which the file was first read.
func (s *Files) Read(in Input) (*File, error) {
	identity := Identity(in.Path)
	if file := s.lookUp(identity); file != nil {
		return file, nil
	}
	file, err := s.load(in)
	if err != nil {
		return nil, err
	}
	return s.keep(identity, file), nil
}

func (s *Files) lookUp(identity string) *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.known[identity]
}

// keep stores a file, unless another goroutine has loaded it meanwhile, and returns the one that counts.
func (s *Files) keep(identity string, file *File) *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known[identity] == nil {
		s.known[identity] = file
	}
	return s.known[identity]
}

func (s *Files) load(in Input) (*File, error) {
	if in.Path == Stdin {
		return readFile(in, s.stdin)
	}
	opened, err := os.Open(in.Path)
	if err != nil {
		return nil, Unreadable(in.Path, err)
	}
	defer opened.Close()
	return readFile(in, opened)
}

func readFile(in Input, content io.Reader) (*File, error) {
	var data bytes.Buffer
	if _, err := data.ReadFrom(io.LimitReader(content, sniffSize)); err != nil {
		return nil, Unreadable(in.Label(), err)
	}
	if isBinary(data.Bytes()) {
		return &File{Input: in, Binary: true}, nil
	}
	if _, err := data.ReadFrom(io.LimitReader(content, MaxFileSize)); err != nil {
		return nil, Unreadable(in.Label(), err)
	}
	if data.Len() > MaxFileSize {
		return nil, hint.Errorf("%s is larger than the limit of %d MiB", in.Label(), MaxFileSize>>20).
			WithFix("split it, or leave it out with --skip")
	}
	return decodeFile(in, data.Bytes())
}

func decodeFile(in Input, data []byte) (*File, error) {
	content, encoding, err := text.Decode(data)
	if err == nil {
		return &File{Input: in, Text: content, Encoding: encoding}, nil
	}
	if in.Given || hasUTF16Mark(data) {
		return nil, hint.Errorf("%s: %w", in.Label(), err)
	}
	return &File{Input: in, Binary: true}, nil
}

func hasUTF16Mark(data []byte) bool {
	return bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
}

const gzipMagic = "\x1f\x8b"

// isBinary judges a file by its first bytes.
func isBinary(head []byte) bool {
	if bytes.IndexByte(head, 0) < 0 {
		return bytes.HasPrefix(head, []byte(gzipMagic))
	}
	// UTF-16 has zero bytes too. The head may end inside a character, which takes two bytes or four.
	end := len(head) - len(head)%2
	return !isText(head[:end]) && !isText(head[:max(0, end-2)])
}

func isText(data []byte) bool {
	decoded, _, err := text.Decode(data)
	return err == nil && decoded != "" && !strings.Contains(decoded, "\x00")
}

// Unreadable explains why a file or folder could not be read. The result matches fs.ErrNotExist where err does.
func Unreadable(path string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err // without the path, which the message has already
	}
	unreadable := hint.Errorf("cannot read %s: %w", path, err)
	if errors.Is(err, fs.ErrNotExist) {
		return unreadable.WithFix("check the path; to name an image rather than a file, use --image")
	}
	return unreadable.WithFix("check the path and its permissions")
}
