package rewrite

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Output says what becomes of rewritten inputs. With no field set, they must be one file, which the report holds.
type Output struct {
	// Folder gets a copy of each file. Without one, InPlace changes the files themselves.
	Folder  string
	InPlace bool
	// Diff adds a unified diff to the report.
	Diff bool
	// DryRun writes nothing, whatever the other fields say.
	DryRun bool
	// CopyValues puts the user's values for each chart in the Folder too, if their paths are relative.
	CopyValues bool
}

func (o Output) hasDestination() bool { return o.InPlace || o.Folder != "" }

func (o Output) writes() bool { return o.hasDestination() && !o.DryRun }

func (o Output) returnsFile() bool { return o == Output{CopyValues: o.CopyValues} }

// SeveralFilesError means that the Output asks for the one rewritten file, and there is not just one.
type SeveralFilesError struct{ Count int }

func (e *SeveralFilesError) Error() string {
	return fmt.Sprintf("the inputs are %d files, and only one can go to standard output", e.Count)
}

// Report says what ApplyInputs has done, or would do. Its JSON holds no secret.
type Report struct {
	Changed bool `json:"changed"`
	// Files are the paths of those that change.
	Files  []string     `json:"files"`
	Images []MovedImage `json:"images"`
	// Installs are the commands that install the charts among the inputs.
	Installs []string `json:"installs,omitempty"`
	// Gaps are those of the scan, and what could not be repointed.
	Gaps record.Gaps `json:"gaps,omitempty"`
	Diff string      `json:"diff,omitempty"`
	// Content is the new text of File, unless that may hold passwords.
	Content string `json:"content,omitempty"`

	// File is the one rewritten file, for the zero Output.
	File  *manifests.File  `json:"-"`
	Notes []manifests.Note `json:"-"`
}

// MovedImage is a reference in the inputs, and its new name.
type MovedImage struct {
	Ref    ref.Ref `json:"ref"`
	Target ref.Ref `json:"target"`
	File   string  `json:"file"`
	Line   int     `json:"line,omitempty"`
	// Confidence is "certain", or "likely" for a value that only looks like an image.
	Confidence string `json:"confidence"`
}

// NewReport returns the report of a run that has done nothing.
func NewReport() *Report {
	return &Report{Files: []string{}, Images: []MovedImage{}}
}

// ApplyInputs is Inputs, followed by writing the files. With an error, the report has only the notes
// and the gaps.
func ApplyInputs(ctx context.Context, scanned *manifests.Result, options Options, output Output) (*Report, error) {
	report := NewReport()
	report.Gaps = scanned.Gaps
	repointed, err := Inputs(ctx, scanned, options)
	if err != nil {
		return report, err
	}
	report.Notes = repointed.Notes
	report.Gaps = repointed.Gaps
	if err := report.Gaps.Refuse(); err != nil && options.Strict {
		return report, err
	}
	files := repointed.Files
	// A gap may be all that there is to the input, and explains why nothing comes out.
	if len(files) == 0 && len(report.Gaps) > 0 {
		return report, nil
	}
	if output.returnsFile() && len(files) != 1 {
		return report, &SeveralFilesError{Count: len(files)}
	}
	if err := report.write(scanned, files, options, output); err != nil {
		return report, err
	}
	report.addMoves(repointed.Moves)
	if output.returnsFile() {
		report.setFile(files[0])
	}
	if output.Diff {
		report.setDiff(files)
	}
	return report, nil
}

// write reports the changes, and makes them if the Output says so.
func (r *Report) write(scanned *manifests.Result, files []manifests.File, options Options, output Output) error {
	var err error
	if output.CopyValues && output.Folder != "" {
		if files, err = withValues(files); err != nil {
			return err
		}
	}
	changes, err := safeChanges(scanned, files, options, output)
	if err == nil && output.writes() {
		err = Write(changes)
	}
	if err == nil {
		r.addChanges(changes)
		r.addInstalls(files, changes, options, output)
	}
	return err
}

// safeChanges is Changes, which then may lose nothing, and must keep the site's login private.
func safeChanges(scanned *manifests.Result, files []manifests.File, options Options, output Output) ([]Change, error) {
	changes, err := Changes(files, output.Folder)
	if err != nil || !output.hasDestination() {
		return changes, err
	}
	for i, file := range files {
		isInstallConfig := slices.Contains(scanned.InstallConfigs, file.Path) || file.Path == "-" && file.Sensitive
		if options.PullAuthFile != "" && isInstallConfig {
			changes[i].Secret = true
		}
	}
	alsoRead := slices.Concat(options.AlsoRead, options.CAFiles, []string{options.PullAuthFile})
	return changes, checkLosesNothing(files, changes, output, alsoRead)
}

func (r *Report) setDiff(files []manifests.File) {
	var diff strings.Builder
	for _, file := range files {
		diff.WriteString(Diff(file))
	}
	r.Diff = diff.String()
}

func (r *Report) addChanges(changes []Change) {
	for _, change := range changes {
		if change.Changed() {
			r.Changed = true
			r.Files = append(r.Files, filepath.ToSlash(change.Path))
		}
	}
}

func (r *Report) addMoves(moves []manifests.Move) {
	for _, move := range moves {
		image := MovedImage{
			Ref:        move.Ref,
			Target:     move.To,
			File:       move.Origin.Path,
			Line:       move.Origin.Line,
			Confidence: "certain",
		}
		if move.Likely {
			image.Confidence = "likely"
			message := fmt.Sprintf("%s: moved %s, which is likely an image", move.Origin, move.Ref)
			r.Notes = append(r.Notes, manifests.Note{Message: message})
		}
		r.Images = append(r.Images, image)
	}
}

func (r *Report) setFile(file manifests.File) {
	r.File = &file
	r.Changed = !bytes.Equal(file.Old, file.New)
	if !file.Sensitive && !holdsSecret(file.New) {
		r.Content = string(file.New)
	}
}
