package archive

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/opencontainers/go-digest"
)

// checksumsSuffix ends the name of the file beside a set of volumes, which sha256sum can check.
const checksumsSuffix = ".sha256"

// nameEscaper escapes what sha256sum does in a file's name.
var nameEscaper = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`)

// checksumLine allows any name that a volume could have, since a set may have been renamed.
var checksumLine = regexp.MustCompile(`(?m)^\\?[0-9a-f]{64} [ *].{1,255}\.\d{3,4}\r?\n`)

func hashFile(file *os.File) (string, error) {
	digester := digest.SHA256.Digester()
	whole := io.NewSectionReader(file, 0, unsplit)
	if _, err := io.CopyBuffer(digester.Hash(), whole, make([]byte, BufferSize)); err != nil {
		return "", err
	}
	return digester.Digest().Encoded(), nil
}

// formatChecksums writes a line for each checksum as sha256sum does, which marks an escaped name with a backslash.
func formatChecksums(checksums, paths []string) []byte {
	var lines strings.Builder
	for i, checksum := range checksums {
		name := filepath.Base(paths[i])
		escaped := nameEscaper.Replace(name)
		if escaped != name {
			lines.WriteString(`\`)
		}
		lines.WriteString(checksum + "  " + escaped + "\n")
	}
	return []byte(lines.String())
}

func (v *volumes) readChecksumFile() ([]byte, error) {
	file, err := os.Open(v.base + checksumsSuffix)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxHead))
}

// checksums returns the checksum of each volume, if the checksum file has come along.
func (v *volumes) checksums() []string {
	data, _ := v.readChecksumFile() // it only serves to explain a fault
	var checksums []string
	for line := range strings.Lines(string(data)) {
		checksum, _, _ := strings.Cut(strings.TrimPrefix(line, `\`), " ")
		checksums = append(checksums, checksum)
	}
	return checksums
}

// isCompleteSet reports whether the volumes are those of total bytes cut at split, and match their checksum file.
func (v *volumes) isCompleteSet(total, split int64) bool {
	count := len(v.files)
	if v.size != min(split, total) || count != v.count(total) {
		return false
	}
	return v.haveOnlyChecksums(count)
}

// haveOnlyChecksums reports whether the checksum file has a right line for each of count volumes, and no other.
func (v *volumes) haveOnlyChecksums(count int) bool {
	data, err := v.readChecksumFile()
	if err != nil || len(checksumLine.ReplaceAll(data, nil)) > 0 {
		return false
	}
	return len(v.checksums()) == count && len(v.checksumFaults(firstIndexes(count))) == 0
}

// firstIndexes returns 0, 1 and so on, up to count-1.
func firstIndexes(count int) []int {
	indexes := make([]int, count)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}
