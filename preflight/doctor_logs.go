package preflight

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/text"
)

// maxLogMiB bounds one log, which is held in memory. A week of a failing kubelet is a few hundred MiB.
const maxLogMiB = 1024

// The first bytes of two kinds of file.
const (
	gzipMagic    = "\x1f\x8b"
	journalMagic = "LPKSHHRH"
)

// Log is a text that may show why an install failed: a journal, events, `describe` output, a bug report.
type Log struct {
	Name, Text string
}

// IsBinaryJournal reports whether the log is one of systemd's own files, which only journalctl can read in full.
func (l Log) IsBinaryJournal() bool {
	return strings.HasPrefix(l.Text, journalMagic)
}

// ReadLogs reads files, plain or gzipped, and every file under folders. The path "-" stands for stdin.
// With an error it returns the logs that came before it.
func ReadLogs(paths []string, stdin io.Reader) ([]Log, error) {
	reader := logReader{stdin: stdin}
	for _, path := range paths {
		if err := reader.addPath(path); err != nil {
			return reader.logs, err
		}
	}
	return reader.logs, nil
}

type logReader struct {
	stdin io.Reader
	logs  []Log
}

func (r *logReader) addPath(path string) error {
	if path == "-" {
		return r.add("stdin", r.stdin)
	}
	info, err := os.Stat(path)
	if err != nil {
		return hint.Wrap(err).WithFix("name a file or folder of logs, or - for standard input")
	}
	if info.IsDir() {
		return r.addFolder(path)
	}
	return r.addFile(path)
}

// addFolder passes over broken links, and over pipes and devices, which may never end.
func (r *logReader) addFolder(folder string) error {
	root := folder + string(filepath.Separator) // so that a link to a folder is followed
	return filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return nil
		}
		return r.addFile(path)
	})
}

func (r *logReader) addFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.add(path, file)
}

func (r *logReader) add(name string, content io.Reader) error {
	decoded, err := readText(content)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	r.logs = append(r.logs, Log{Name: name, Text: decoded})
	return nil
}

func readText(content io.Reader) (string, error) {
	const limit = maxLogMiB << 20
	plain, err := decompressed(content)
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(plain, limit+1))
	if err != nil {
		return "", err
	}
	if len(data) > limit {
		return "", hint.Errorf("it is larger than %d MiB", maxLogMiB).
			WithFix("pass the part around the failure, as with journalctl --since")
	}
	decoded, _, err := text.Decode(data)
	return decoded, err
}

// decompressed unpacks content if it is gzipped.
func decompressed(content io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(content)
	if magic, _ := buffered.Peek(len(gzipMagic)); string(magic) == gzipMagic {
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}
