package mirror

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/opencontainers/go-digest"
	"golang.org/x/text/unicode/norm"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/mirror/internal/pack"
	"github.com/airgap-tools/airgap/mirror/record"
)

// folder is where Extract writes. It is not safe for concurrent use.
type folder struct {
	dir    string
	root   *os.Root // nil in a dry run, if there is no folder yet
	inputs []string // the files that the run reads
	// settled are the files that have their content, by the name that a disk which ignores case knows them by.
	settled map[string][]placedFile
}

// placedFile is a carried file, and its place in the folder. That is its name, or where a link of that name leads.
type placedFile struct {
	record.File
	place string
}

func openFolder(dir string, inputs []string, dryRun bool) (*folder, error) {
	f := &folder{dir: dir, inputs: inputs, settled: map[string][]placedFile{}}
	if !dryRun {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return nil, err
		}
	}
	var err error
	f.root, err = os.OpenRoot(dir)
	if dryRun && errors.Is(err, fs.ErrNotExist) {
		return f, nil
	}
	return f, err
}

func (f *folder) close() {
	if f.root != nil {
		_ = f.root.Close() // it has nothing to flush
	}
}

// locate finds a file's place.
func (f *folder) locate(file record.File) (placedFile, error) {
	named := filepath.Join(f.dir, file.Name)
	target := safefile.Target(named)
	if target == named {
		return placedFile{file, file.Name}, nil
	}
	top, err := filepath.Abs(f.dir)
	if err != nil {
		return placedFile{}, err
	}
	top, err = filepath.EvalSymlinks(top)
	if err != nil {
		return placedFile{}, err
	}
	place, err := filepath.Rel(top, target)
	if err != nil || !filepath.IsLocal(place) {
		return placedFile{}, hint.Errorf("it is a link that leads out of the folder").
			WithFix("remove the link, or give -o another folder")
	}
	return placedFile{file, filepath.ToSlash(place)}, nil
}

// has reports whether a file is there already, as it would be written.
func (f *folder) has(file placedFile) bool {
	if f.root == nil {
		return false
	}
	info, err := f.root.Lstat(file.place)
	if err != nil || !looksLike(info, file.File) {
		return false
	}
	verifier := digest.Digest(file.Digest).Verifier()
	return f.copyTo(verifier, file) == nil && verifier.Verified()
}

// looksLike compares all but the content.
func looksLike(info fs.FileInfo, file record.File) bool {
	if !info.Mode().IsRegular() || info.Size() != file.Size {
		return false
	}
	if file.Private && safefile.OpenToOthers(info) {
		return false
	}
	isExecutable := info.Mode()&pack.OwnerExecutes != 0
	return isExecutable == file.Executable || runtime.GOOS == "windows" // which has no such bit
}

// checkReplaceable refuses to put a file in the place of an input, a folder, a device or a pipe.
func (f *folder) checkReplaceable(file placedFile) error {
	isEarlierVersion := func(string) bool { return true }
	output := safefile.Output{Path: filepath.Join(f.dir, file.place), Flag: "-o", IsKind: isEarlierVersion}
	if err := output.Check(f.inputs); err != nil {
		return hint.Wrap(err).WithFix("move it away, or give -o another folder")
	}
	return nil
}

// settle notes that a file has its content, which no other may now replace.
func (f *folder) settle(file placedFile) {
	key := foldedName(file.place)
	f.settled[key] = append(f.settled[key], file)
}

// foldedName is the same for the names that Windows, macOS or a FAT stick may take for one.
func foldedName(name string) string { return strings.ToLower(norm.NFC.String(name)) }

func (f *folder) checkNoClash(file placedFile) error {
	for _, other := range f.settled[foldedName(file.place)] {
		isOneFile := safefile.Same(filepath.Join(f.dir, file.place), filepath.Join(f.dir, other.place))
		if isOneFile && other.Digest != file.Digest {
			return hint.Errorf("it would replace %s, since the two names lead to one file there", other.Name).
				WithFix("extract to a disk that tells upper from lower case, or carry one under another #name=")
		}
	}
	return nil
}

func (f *folder) write(file placedFile, fill func(io.Writer) error) error {
	if err := f.root.MkdirAll(path.Dir(file.place), 0o777); err != nil {
		return err
	}
	return safefile.WriteIn(f.root, file.place, modeOf(file.File), fill)
}

func modeOf(file record.File) fs.FileMode {
	mode := fs.FileMode(0o666)
	if file.Executable {
		mode = 0o777
	}
	if file.Private {
		mode &= 0o700
	}
	return mode
}

func (f *folder) copyTo(w io.Writer, file placedFile) error {
	content, err := f.root.Open(file.place)
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.Copy(w, content)
	return err
}
