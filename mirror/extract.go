package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/pack"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
)

// ExtractOptions say where and how to write carried files.
type ExtractOptions struct {
	Dir    string
	DryRun bool
}

// ExtractReport says what Extract has done, or would do.
type ExtractReport struct {
	Changed bool        `json:"changed"`
	Files   []Extracted `json:"files"`
}

// Extracted is a file that the folder has.
type Extracted struct {
	record.File
	Changed bool `json:"changed"`
}

// Extract writes the files and charts that the bundles carry. It writes nothing outside the folder, even
// through a link, and a file has its name only once its digest has been checked.
func Extract(ctx context.Context, bundles []*Bundle, opts ExtractOptions) (*ExtractReport, error) {
	set := setOf(bundles)
	if err := set.BadVolumes(); err != nil {
		return nil, err
	}
	e := &extractor{opts: opts, bundles: set, toWrite: map[digest.Digest][]record.File{}}
	e.report = &ExtractReport{Files: []Extracted{}}
	if files := newestFiles(set.Records()); len(files) > 0 {
		if err := e.run(ctx, files); err != nil {
			return nil, err
		}
	}

	slices.SortFunc(e.report.Files, func(a, b Extracted) int { return cmp.Compare(a.Name, b.Name) })
	if len(e.errs) == 0 {
		return e.report, set.CheckAbsentFiles()
	}
	return e.report, errors.Join(set.Faults(e.errs), errors.Join(e.errs...), set.CheckAbsentFiles())
}

// newestFiles returns the last file or chart of each name, sorted.
func newestFiles(records record.Set) []record.File {
	byName := map[string]record.File{}
	for _, rec := range records {
		for _, file := range rec.Carried() {
			byName[file.Name] = file
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b record.File) int { return cmp.Compare(a.Name, b.Name) })
}

// extractor is one call of Extract.
type extractor struct {
	opts    ExtractOptions
	bundles store.Set
	folder  *os.Root                        // nil in a dry run, if there is none yet
	toWrite map[digest.Digest][]record.File // several files may have one content

	mu     sync.Mutex
	report *ExtractReport
	errs   []error // of single files
}

func (e *extractor) run(ctx context.Context, files []record.File) error {
	if err := e.openFolder(); err != nil {
		return err
	}
	if e.folder != nil {
		defer e.folder.Close()
	}
	for _, file := range files {
		e.plan(file)
	}
	wanted := func(blob digest.Digest) bool { return e.toWrite[blob] != nil }
	return e.bundles.EachBlob(ctx, 1, wanted, e.writeBlob)
}

func (e *extractor) openFolder() error {
	if !e.opts.DryRun {
		if err := os.MkdirAll(e.opts.Dir, 0o777); err != nil {
			return err
		}
	}
	folder, err := os.OpenRoot(e.opts.Dir)
	if e.opts.DryRun && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	e.folder = folder
	return err
}

// plan notes that a file is to be written, unless there is no need or no way.
func (e *extractor) plan(file record.File) {
	blob := digest.Digest(file.Digest)
	switch {
	case e.folder != nil && e.isInFolder(file):
		e.report.Files = append(e.report.Files, Extracted{File: file})
	case e.bundles.BundleWith(blob) == nil:
		err := hint.Errorf("%s is not in these bundles: a delta leaves out what its base has", file.Name).
			WithFix("give the base bundle too")
		e.errs = append(e.errs, err)
	case e.opts.DryRun:
		e.noteWritten(file)
	default:
		e.toWrite[blob] = append(e.toWrite[blob], file)
	}
}

func (e *extractor) isInFolder(file record.File) bool {
	info, err := e.folder.Lstat(file.Name)
	if err != nil || !looksLike(info, file) {
		return false
	}
	verifier := digest.Digest(file.Digest).Verifier()
	return e.copyFile(verifier, file.Name) == nil && verifier.Verified()
}

// looksLike compares all but the content.
func looksLike(info fs.FileInfo, file record.File) bool {
	if !info.Mode().IsRegular() || info.Size() != file.Size {
		return false
	}
	isExecutable := info.Mode()&pack.OwnerExecutes != 0
	return isExecutable == file.Executable || runtime.GOOS == "windows" // which has no such bit
}

// writeBlob writes the files that have one content. Once one has failed, the others share its error.
func (e *extractor) writeBlob(ctx context.Context, blob digest.Digest, content *archive.Content, err error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	fill := func(w io.Writer) error { return content.CopyTo(ctx, w) }
	for _, file := range e.toWrite[blob] {
		if err == nil {
			err = e.writeFile(file, fill)
		}
		if err != nil {
			e.noteFailed(file, err)
			continue
		}
		e.noteWritten(file)
		// A pipe gives each blob once, so the next file is a copy of this one.
		fill = func(w io.Writer) error { return e.copyFile(w, file.Name) }
	}
	return ctx.Err()
}

func (e *extractor) writeFile(file record.File, fill func(io.Writer) error) error {
	if err := e.folder.MkdirAll(path.Dir(file.Name), 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if file.Executable {
		mode = 0o777
	}
	return safefile.WriteIn(e.folder, file.Name, mode, fill)
}

func (e *extractor) copyFile(w io.Writer, name string) error {
	file, err := e.folder.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

func (e *extractor) noteWritten(file record.File) {
	e.report.Changed = true
	e.report.Files = append(e.report.Files, Extracted{File: file, Changed: true})
}

func (e *extractor) noteFailed(file record.File, err error) {
	if _, isDamaged := errors.AsType[*archive.Damage](err); isDamaged {
		e.errs = append(e.errs, store.Damaged(file.Name, err))
		return
	}
	e.errs = append(e.errs, fmt.Errorf("cannot write %s in %s: %w", file.Name, e.opts.Dir, err))
}
