package archive

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
)

const (
	// MaxVolumes keeps the numbers to four digits, and every volume open at once.
	MaxVolumes = 9999
	// minWidth and maxWidth are the digits in the number of a volume.
	minWidth = 3
	maxWidth = 4
	// unsplit is the volume size of a bundle that is one file.
	unsplit = math.MaxInt64
)

var volumeSuffix = regexp.MustCompile(`\.\d{3,4}$`)

// Names returns the files that a bundle of the given size consists of: itself, or its volumes and their checksums.
func Names(path string, size, split int64) ([]string, error) {
	if split == 0 {
		return []string{path}, nil
	}
	count := (size-1)/split + 1
	if count > MaxVolumes {
		return nil, hint.Errorf("the bundle would have %d volumes (the limit is %d)", count, MaxVolumes).
			WithFix("give --split a larger size")
	}
	// All the names of a set have one length, so that a shell lists them in order.
	width := max(minWidth, len(strconv.FormatInt(count, 10)))
	var names []string
	for i := range int(count) {
		names = append(names, volumeName(path, i, width))
	}
	return append(names, path+checksumsSuffix), nil
}

// SetName returns the name of the set that a volume or a checksum file would belong to.
func SetName(path string) string {
	return strings.TrimSuffix(volumeSuffix.ReplaceAllString(path, ""), checksumsSuffix)
}

// volumeName returns the name of the volume with index i, whose number is i+1.
func volumeName(base string, i, width int) string {
	return fmt.Sprintf("%s.%0*d", base, width, i+1)
}

// listVolumes returns the files that are named as volumes of base, sorted.
func listVolumes(base string) []string {
	entries, _ := os.ReadDir(filepath.Dir(base)) // a folder that cannot be read has none
	var names []string
	for _, entry := range entries {
		suffix := volumeSuffix.FindString(entry.Name())
		if suffix != "" && entry.Name() == filepath.Base(base)+suffix {
			names = append(names, base+suffix)
		}
	}
	return names
}

// volumes is one run of bytes kept in files of one size. A bundle that is not split is one volume of any size.
type volumes struct {
	base  string
	size  int64
	files []*os.File // nil where one is missing
	width int        // of the numbers in their names; 0 if not split
}

// openVolumes opens what there is of a set, from the names that listVolumes gave. The first decides their width.
func openVolumes(base string, names []string) (*volumes, error) {
	v := &volumes{base: base, width: len(names[0]) - len(base+".")}
	for _, name := range names {
		digits := strings.TrimPrefix(name, base+".")
		number, _ := strconv.Atoi(digits) // listVolumes has matched digits
		if len(digits) != v.width || number == 0 {
			continue
		}
		file, err := os.Open(name)
		if err != nil {
			return nil, errors.Join(err, v.Close())
		}
		for len(v.files) < number-1 {
			v.files = append(v.files, nil)
		}
		v.files = append(v.files, file)
	}
	v.size = usualSize(v.files)
	return v, nil
}

// usualSize returns the size that most volumes have, or the larger of two that are as common. It is at least 1.
func usualSize(files []*os.File) int64 {
	var sizes []int64
	for _, file := range files {
		if file != nil {
			sizes = append(sizes, fileSize(file))
		}
	}
	if len(sizes) > 1 {
		sizes = sizes[:len(sizes)-1] // the last volume may have any size
	}
	votes := map[int64]int{}
	for _, size := range sizes {
		votes[size]++
	}
	usual := int64(1)
	for _, size := range slices.Sorted(maps.Keys(votes)) {
		if size > 0 && votes[size] >= votes[usual] {
			usual = size
		}
	}
	return usual
}

func (v *volumes) isSplit() bool { return v.width > 0 }

func (v *volumes) name(i int) string {
	if !v.isSplit() {
		return v.base
	}
	return volumeName(v.base, i, v.width)
}

func (v *volumes) has(i int) bool { return i < len(v.files) && v.files[i] != nil }

// count returns how many volumes a run of total bytes takes.
func (v *volumes) count(total int64) int { return int((total-1)/v.size) + 1 }

// sizeOf returns the size of one volume of a run of total bytes.
func (v *volumes) sizeOf(i int, total int64) int64 { return min(v.size, total-int64(i)*v.size) }

// locate returns the file that holds an offset, or nil, and the offset within it.
func (v *volumes) locate(offset int64) (*os.File, int64) {
	i := offset / v.size
	if i >= int64(len(v.files)) {
		return nil, 0
	}
	return v.files[i], offset % v.size
}

func (v *volumes) ReadAt(p []byte, offset int64) (int, error) {
	return v.transfer((*os.File).ReadAt, p, offset)
}

func (v *volumes) WriteAt(p []byte, offset int64) (int, error) {
	return v.transfer((*os.File).WriteAt, p, offset)
}

// fileAccess is the ReadAt or the WriteAt of a file.
type fileAccess func(file *os.File, p []byte, offset int64) (int, error)

// transfer reads or writes the part of p that falls in each volume.
func (v *volumes) transfer(readOrWrite fileAccess, p []byte, offset int64) (int, error) {
	done := 0
	for done < len(p) {
		file, within := v.locate(offset + int64(done))
		if file == nil {
			return done, io.EOF
		}
		rest := p[done:]
		n, err := readOrWrite(file, rest[:min(int64(len(rest)), v.size-within)], within)
		done += n
		if err != nil {
			return done, err
		}
	}
	return done, nil
}

// Close closes every file, and returns the first failure.
func (v *volumes) Close() error {
	var first error
	for _, file := range v.files {
		if file == nil {
			continue
		}
		if err := file.Close(); first == nil {
			first = err
		}
	}
	v.files = nil
	return first
}
