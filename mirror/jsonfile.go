package mirror

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/failure"
)

const (
	// maxJSON allows for indenting and UTF-16, which make a record longer than it is in a bundle.
	maxJSON = 4 * archive.MaxHead
	// sniffLength is how much of a file is looked at to tell JSON from a bundle.
	sniffLength = 64
	// beforeJSON are the bytes of byte order marks, of UTF-16's padding and of white space.
	beforeJSON = "\xef\xbb\xbf\xff\xfe\x00 \t\r\n"
)

// readJSON returns the text of a file that begins as a JSON object, and nil for any other.
func readJSON(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil //nolint:nilerr // it may be the name of a set of volumes
	}
	defer file.Close()

	content := bufio.NewReaderSize(file, sniffLength)
	if !startsAsJSON(content) {
		return nil, nil
	}
	return readAllJSON(path, content)
}

// openBundleOrJSON returns the text of a file that begins as a JSON object, and opens any other as a bundle.
// It opens a pipe only once, since what has been read of one is gone.
func openBundleOrJSON(path string) (*Bundle, []byte, error) {
	file, err := os.Open(signedBundle(path))
	if err != nil {
		bundle, err := Open(path) // it may be the name of a set of volumes
		return bundle, nil, err
	}
	content := bufio.NewReaderSize(file, sniffLength)
	if startsAsJSON(content) {
		defer file.Close()
		data, err := readAllJSON(path, content)
		return nil, data, err
	}
	if !isPipe(file) {
		defer file.Close()
		bundle, err := Open(path)
		return bundle, nil, err
	}
	bundle, err := OpenStream(path, content)
	if err != nil {
		_ = file.Close() // it was only read
		return nil, nil, err
	}
	bundle.pipe = file
	return bundle, nil, nil
}

func startsAsJSON(content *bufio.Reader) bool {
	start, _ := content.Peek(sniffLength) // a shorter file gives what it has
	return bytes.HasPrefix(bytes.TrimLeft(start, beforeJSON), []byte("{"))
}

func isPipe(file *os.File) bool {
	info, err := file.Stat()
	if err != nil {
		return false
	}
	return !info.Mode().IsRegular() && !info.IsDir()
}

func readAllJSON(path string, content io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(content, maxJSON+1))
	if err != nil {
		return nil, failure.About(path, err)
	}
	if len(data) > maxJSON {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, maxJSON>>20)
	}
	data, err = text.UTF8(data)
	return data, failure.About(path, err)
}

// saveJSON writes a value, unless the file holds it already or dryRun is set. It reports whether the file differed.
func saveJSON(path string, value any, dryRun bool) (changed bool, err error) {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return false, err
	}
	data = append(data, '\n')
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return false, nil
	}
	if dryRun {
		return true, nil
	}
	return true, safefile.Write(path, data, 0o666)
}
