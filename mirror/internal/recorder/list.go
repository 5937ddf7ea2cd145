package recorder

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	// heading starts a new list. It shows that one with no image is not the trace of a command that failed.
	heading = "# Images that airgap serve was asked for, and that its bundles lack.\n"
	// unknownHost stands for the registry of a request that does not tell it. A scan stops at such a line.
	unknownHost = "${REGISTRY}"
	// maxList is room for a hundred thousand names, and keeps a bundle from being read as a list.
	maxList = 16 << 20
)

// List is a file of images, one a line, that only grows. It is safe for concurrent use.
type List struct {
	mu     sync.Mutex
	file   *os.File
	listed map[string]bool
	fault  error // of the first write that failed
}

// OpenList makes a list, or goes on with the one that is there. It refuses a file of any other kind.
func OpenList(path string) (*List, error) {
	output := safefile.Output{Path: path, Flag: "--record", Kind: "a list of images", IsKind: isList}
	if err := output.Check(nil); err != nil {
		return nil, err
	}
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, writeError(err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, writeError(err)
	}
	list := &List{file: file, listed: namesIn(string(old))}
	if len(old) == 0 {
		list.write(heading)
	} else if old[len(old)-1] != '\n' {
		list.write("\n")
	}
	if list.fault != nil {
		return nil, list.Close()
	}
	return list, nil
}

func isList(path string) bool {
	if info, err := os.Stat(path); err != nil || info.Size() > maxList {
		return false
	}
	content, err := os.ReadFile(path)
	for name := range namesIn(string(content)) {
		if _, err := ref.Parse(strings.TrimPrefix(name, unknownHost+"/")); err != nil {
			return false
		}
	}
	return err == nil
}

func namesIn(content string) map[string]bool {
	names := map[string]bool{}
	for line := range strings.Lines(strings.TrimPrefix(content, "\ufeff")) {
		name, _, _ := strings.Cut(line, "#")
		names[strings.TrimSpace(name)] = true
	}
	delete(names, "")
	return names
}

// Add puts an image on the disk, unless the list has it. After one failure it always fails.
func (l *List) Add(image ref.Ref) error {
	if image.Host == "" {
		image.Host = unknownHost
	}
	name := image.String()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fault == nil && !l.listed[name] {
		l.listed[name] = true
		l.write(name + "\n")
	}
	return l.fault
}

func (l *List) write(text string) {
	_, err := l.file.WriteString(text)
	if err == nil {
		err = l.file.Sync()
	}
	if err != nil {
		l.fault = writeError(err)
	}
}

// Close fails if the list lacks an image that it was given.
func (l *List) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return errors.Join(l.fault, l.file.Close())
}

func writeError(err error) error {
	return hint.Errorf("cannot write the record: %w", err).
		WithFix("give --record a file that can be written, on a disk with room")
}
