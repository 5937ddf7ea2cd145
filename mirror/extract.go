package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/opencontainers/go-digest"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/mirror/internal/archive"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
)

// ExtractOptions say where and how to write carried files.
type ExtractOptions struct {
	Dir    string
	DryRun bool
	// Inputs are the files that this run reads besides the bundles, such as keys. Extract replaces none of them.
	Inputs []string
	// Attestations adds the SBOMs and attestations, under attestations/HOST/PATH/TAG.
	Attestations bool
	// Only, if set, chooses the files to write.
	Only func(record.File) bool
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
// through a link, and a file has its name only once its digest has been checked. It removes what a killed
// call has left.
func Extract(ctx context.Context, bundles []*Bundle, opts ExtractOptions) (*ExtractReport, error) {
	set := setOf(bundles)
	if err := set.BadVolumes(); err != nil {
		return nil, err
	}
	for _, bundle := range bundles {
		opts.Inputs = slices.Concat(opts.Inputs, bundle.Files())
	}
	e := &extractor{opts: opts, bundles: set, toWrite: map[digest.Digest][]placedFile{}}
	e.report = &ExtractReport{Files: []Extracted{}}
	files, err := opts.files(ctx, set)
	if err != nil {
		return nil, err
	}
	if len(files) > 0 {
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

func (o ExtractOptions) files(ctx context.Context, set store.Set) (files []record.File, err error) {
	if o.Attestations {
		if files, err = attestationFiles(ctx, set); err != nil {
			return nil, err
		}
		// An SBOM may be large enough to have crossed as a patch.
		var blobs []digest.Digest
		for _, file := range files {
			blobs = append(blobs, digest.Digest(file.Digest))
		}
		err = set.Rebuild(ctx, blobs...)
	}
	files = newestFiles(files, set.Records())
	if o.Only != nil {
		files = slices.DeleteFunc(files, func(file record.File) bool { return !o.Only(file) })
	}
	return files, err
}

// newestFiles returns the last of each name, sorted: of some files, and then of the records' files and charts.
func newestFiles(files []record.File, records record.Set) []record.File {
	byName := map[string]record.File{}
	for _, file := range files {
		byName[file.Name] = file
	}
	for _, rec := range records {
		for _, file := range rec.Files {
			byName[file.Name] = file
		}
	}
	for _, file := range record.ChartFiles(records.Charts()) {
		byName[file.Name] = file
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b record.File) int { return cmp.Compare(a.Name, b.Name) })
}

// extractor is one call of Extract.
type extractor struct {
	opts    ExtractOptions
	bundles store.Set
	toWrite map[digest.Digest][]placedFile // several files may have one content

	mu     sync.Mutex
	folder *folder
	report *ExtractReport
	errs   []error // of single files
}

func (e *extractor) run(ctx context.Context, files []record.File) error {
	var err error
	e.folder, err = openFolder(e.opts.Dir, e.opts.Inputs, e.opts.DryRun)
	if err != nil {
		return err
	}
	defer e.folder.close()

	var places []string
	for _, file := range files {
		placed, err := e.folder.locate(file)
		if err != nil {
			e.noteFailed(file, err)
			continue
		}
		places = append(places, placed.place)
		e.plan(placed)
	}
	if !e.opts.DryRun {
		if err := safefile.RemoveLeftovers(e.folder.root, places); err != nil {
			return err
		}
	}
	wanted := func(blob digest.Digest) bool { return e.toWrite[blob] != nil }
	return e.bundles.EachBlob(ctx, 1, wanted, e.writeBlob)
}

// plan notes that a file is to be written, unless there is no need or no way.
func (e *extractor) plan(file placedFile) {
	if e.folder.has(file) {
		e.folder.settle(file)
		e.report.Files = append(e.report.Files, Extracted{File: file.File})
		return
	}
	blob := digest.Digest(file.Digest)
	switch err := e.folder.checkReplaceable(file); {
	case err != nil:
		e.noteFailed(file.File, err)
	case e.bundles.BundleWith(blob) == nil:
		err := hint.Errorf("%s is not in these bundles: a delta leaves out what its base has", file.Name).
			WithFix("give the base bundle too")
		e.errs = append(e.errs, err)
	case e.opts.DryRun:
		e.noteWritten(file.File)
	default:
		e.toWrite[blob] = append(e.toWrite[blob], file)
	}
}

// writeBlob writes the files that have one content. Once one has failed, the others share its error.
func (e *extractor) writeBlob(ctx context.Context, blob digest.Digest, content *archive.Content, err error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	fill := func(w io.Writer) error { return content.CopyTo(ctx, w) }
	for _, file := range e.toWrite[blob] {
		if clash := e.folder.checkNoClash(file); clash != nil {
			e.noteFailed(file.File, clash)
			continue
		}
		if err == nil {
			err = e.folder.write(file, fill)
		}
		if err != nil {
			e.noteFailed(file.File, err)
			continue
		}
		e.folder.settle(file)
		e.noteWritten(file.File)
		// A pipe gives each blob once, so the next file is a copy of this one.
		fill = func(w io.Writer) error { return e.folder.copyTo(w, file) }
	}
	return ctx.Err()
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
