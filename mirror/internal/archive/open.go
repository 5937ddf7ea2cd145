package archive

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/airgap-tools/airgap/internal/hint"
)

const giveBundleFix = "give the file that 'airgap bundle -o' wrote"

// ErrNotBundle is the kind of error for a file that does not begin as a bundle does.
var ErrNotBundle = errors.New("is not an airgap bundle")

// Open opens a bundle, or a set of volumes by its name or that of any of its volumes.
func Open(path string) (*Reader, error) {
	single, err := openSingle(path)
	base := path
	if exists(path) {
		base = SetName(path)
		// A whole bundle may have a name like a volume's, such as site.2026.
		isWhole := err == nil && single.Short == nil
		if base == path || isWhole {
			return single, err
		}
	}
	names := listVolumes(base)
	if len(names) == 0 {
		return single, err
	}
	if single != nil {
		_ = single.Close()
	}
	return openSet(base, names)
}

// openSingle opens a file or a named pipe as a whole bundle.
func openSingle(path string) (*Reader, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, noSuchBundle(path)
	}
	if err == nil && info.IsDir() {
		return nil, hint.Errorf("%s %w: it is a folder", path, ErrNotBundle).WithFix(giveBundleFix)
	}
	isPipe := err == nil && !info.Mode().IsRegular()

	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var r *Reader
	if isPipe {
		r, err = OpenStream(path, file)
	} else {
		r, err = openFile(path, file)
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	r.closer = file
	return r, nil
}

func noSuchBundle(path string) error {
	if exists(path + journalSuffix) {
		return hint.Errorf("%s is not finished", path).
			WithFix("run the same 'airgap bundle' again; it goes on where it stopped")
	}
	return hint.Errorf("%s: %w", path, fs.ErrNotExist).WithFix(giveBundleFix)
}

func openFile(path string, file *os.File) (*Reader, error) {
	r := &Reader{Name: path, volumes: &volumes{base: path, size: unsplit, files: []*os.File{file}}}
	whole := io.NewSectionReader(file, 0, fileSize(file))
	archive, err := r.readHead(whole)
	if err != nil {
		return nil, err
	}
	if whole.Size() == r.Size {
		return r, nil
	}
	if err := r.locateEntries(archive, whole); err != nil {
		return nil, err
	}
	return r, nil
}

func openSet(base string, names []string) (*Reader, error) {
	set, err := openVolumes(base, names)
	if err != nil {
		return nil, err
	}
	r := &Reader{Name: base, volumes: set, closer: set}
	whole := io.NewSectionReader(set, 0, unsplit)
	if _, err := r.readHead(whole); err != nil {
		defer set.Close()
		if fault := set.faultsUpTo(position(whole)); fault != nil {
			return nil, fault
		}
		return nil, fmt.Errorf("%s: %w", set.name(0), err)
	}
	r.BadVolumes = r.checkVolumes()
	return r, nil
}
