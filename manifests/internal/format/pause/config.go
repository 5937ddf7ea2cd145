package pause

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// configFile is a file of a runtime's configuration.
type configFile struct {
	runtime string
	file    *source.File
}

func readConfigFile(file *source.File, out *source.Found) bool {
	runtime := runtimeOfFile(file)
	if runtime == "" {
		return false
	}
	out.Ask(&request{files: []configFile{{runtime, file}}})
	return true
}

func runtimeOfFile(file *source.File) string {
	// CRI-O reads whatever lies in its drop-in folder, and its own file however empty or damaged.
	if main, _ := runtimes.CRIOPaths(file.Path); filepath.Base(main) == "crio.conf" {
		return runtimes.CRIO
	}
	if runtime := runtimes.Recognise(file.Text); runtime != "" {
		return runtime
	}
	// Packages ship a config.toml in which every line is a comment.
	if file.Given && file.Base() == "config.toml" && hasOnlyComments(file.Text) {
		return runtimes.Containerd
	}
	return ""
}

func hasOnlyComments(content string) bool { return strings.TrimSpace(blankComments(content)) == "" }

// config is a runtime's whole configuration, and the place to set its pause image.
type config struct {
	*runtimes.Config
	inputs scanFiles
}

// load reads the configuration that a file is part of. release is the runtime's version, if known.
func (c configFile) load(inputs scanFiles, release version.Version) (*config, error) {
	files := loaderFiles{inputs}
	if c.runtime == runtimes.CRIO {
		main, dropIns := runtimes.CRIOPaths(c.file.Path)
		loaded, err := runtimes.LoadCRIO(files, main, dropIns, release)
		return &config{loaded, inputs}, err
	}
	loaded, err := runtimes.LoadContainerd(files, c.file.Path, runtimes.ContainerdOptions{Release: release})
	return &config{loaded, inputs}, err
}

// path returns that of the file which the runtime reads first.
func (c *config) path() string { return c.Files[0].Path }

// file returns one of the files that the loader has read.
func (c *config) file(path string) *source.File {
	file, _ := c.inputs.read(path)
	return file
}

func (c *config) includes(path string) bool {
	for _, file := range c.Files {
		if source.Identity(file.Path) == source.Identity(path) {
			return true
		}
	}
	return false
}

// Repoint implements source.Place.
func (c *config) Repoint(moves []*source.Move, edits *source.Edits) error {
	if !slices.ContainsFunc(moves, func(move *source.Move) bool { return !move.Stays() }) {
		return nil
	}
	// Where containerd's version decides between two settings, both get the image of the first.
	image := c.PauseName(moves[0].To)
	for _, move := range moves {
		move.To = image
	}
	changes, err := c.SetPause(image.String())
	if err != nil {
		return err
	}
	for _, change := range changes {
		edits.Splice(c.file(change.Path), change.Edits...)
	}
	return nil
}
