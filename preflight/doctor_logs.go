package preflight

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/mirror/record"
)

// The first bytes of two kinds of file.
const (
	gzipMagic    = "\x1f\x8b"
	journalMagic = "LPKSHHRH"
)

// DoctorOptions are those of DoctorFiles.
type DoctorOptions struct {
	// Stdin is the log with the path "-".
	Stdin io.Reader
	// Bundles, if there are any, tell an image that never crossed from one that is asked for under a wrong name.
	Bundles record.Set
	// Warn, if set, is told of each file that could not be read in full.
	Warn func(error)
}

// DoctorFiles is Doctor for files, plain or gzipped, and for every file under folders. It holds no log in memory.
// A file that is named must be readable. Of a folder it reads what it can.
func DoctorFiles(paths []string, options DoctorOptions) (Report, error) {
	reader := logReader{DoctorOptions: options, seen: map[string]bool{}}
	for _, path := range paths {
		if err := reader.addPath(path); err != nil {
			return newReport(), err
		}
	}
	return reader.found.report(options.Bundles), nil
}

type logReader struct {
	DoctorOptions
	found failureList
	seen  map[string]bool // the files so far, with links resolved
}

func (r *logReader) addPath(path string) error {
	if path == "-" {
		return r.add("stdin", r.Stdin)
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

// addFolder passes over broken links, and over pipes and devices, which may never end. It fails only if there are
// faults and nothing else.
func (r *logReader) addFolder(folder string) error {
	var read, faults int
	root := folder + string(filepath.Separator) // so that a link to a folder is followed
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			if !isRegularFile(path) {
				return nil
			}
			err = r.addFile(path)
		}
		if err != nil {
			faults++
			r.warn(err)
			return nil
		}
		read++
		return nil
	})
	showsNothing := read == 0 && len(r.found.failures) == 0
	if showsNothing && faults > 0 {
		return hint.Errorf("no file in %s can be read", folder).WithFix("run doctor as a user who may read the logs")
	}
	return err
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// addFile reads a file once, although /var/log/containers has a link to each log in /var/log/pods.
func (r *logReader) addFile(path string) error {
	target := resolvedPath(path)
	if r.seen[target] {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	r.seen[target] = true
	return r.add(path, file)
}

// resolvedPath goes as far as it can. The name of a pipe, for one, leads nowhere.
func resolvedPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func (r *logReader) add(name string, content io.Reader) error {
	plain, err := decompressed(content)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	if startsWith(plain, journalMagic) {
		r.warn(hint.Errorf("%s is a binary journal", name).WithFix("journalctl --file %s | airgap doctor -", name))
	}
	if err := r.found.read(name, text.NewReader(plain)); err != nil {
		return fmt.Errorf("cannot read all of %s: %w", name, err)
	}
	return nil
}

func (r *logReader) warn(err error) {
	if r.Warn != nil {
		r.Warn(err)
	}
}

// decompressed unpacks content if it is gzipped.
func decompressed(content io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReader(content)
	if !startsWith(buffered, gzipMagic) {
		return buffered, nil
	}
	plain, err := gzip.NewReader(buffered)
	if err != nil {
		return nil, err
	}
	return bufio.NewReader(plain), nil
}

func startsWith(content *bufio.Reader, magic string) bool {
	start, _ := content.Peek(len(magic)) // a shorter file gives what it has
	return bytes.Equal(start, []byte(magic))
}
