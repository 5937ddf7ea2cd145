package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// folderReader takes the files of a chart's folder as Helm does, but for those that are withheld. Helm's own reader
// cannot pass over a file, and would refuse the whole chart for the size of a bundle that lies in it.
type folderReader struct {
	*folderLoader
	root    source.Input
	ignored *ignore.Rules
	budget  *archive.BudgetedReader

	files []*archive.BufferedFile
}

// readChartFolder notes each file that it withholds.
func (l *folderLoader) readChartFolder(root source.Input) ([]*archive.BufferedFile, error) {
	ignored, err := ignore.ParseFile(root.Child(ignore.HelmIgnore).Path)
	if errors.Is(err, fs.ErrNotExist) {
		ignored = ignore.Empty()
	} else if err != nil {
		return nil, err
	}
	ignored.AddDefaults()
	r := &folderReader{folderLoader: l, root: root, ignored: ignored, budget: archive.NewBudgetedReader(maxArchive)}
	err = r.addFolder("", nil)
	return r.files, err
}

func (r *folderReader) pathOf(name string) string {
	return filepath.Join(r.root.Path, filepath.FromSlash(name))
}

// addFolder follows links. above holds the identities of the folders that lead to this one.
func (r *folderReader) addFolder(name string, above []string) error {
	identity := source.Identity(r.pathOf(name))
	if slices.Contains(above, identity) {
		return fmt.Errorf("%s is a symbolic link to a folder above it, which makes a loop", name)
	}
	entries, err := os.ReadDir(r.pathOf(name))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := r.add(path.Join(name, entry.Name()), append(above, identity)); err != nil {
			return err
		}
	}
	return nil
}

func (r *folderReader) add(name string, above []string) error {
	info, err := os.Stat(r.pathOf(name))
	switch {
	case err != nil:
		return err
	case r.ignored.Ignore(name, info):
		return nil
	case r.leadsOutside(name):
		return fmt.Errorf("%s is a link that leads out of the repository", name)
	case info.IsDir():
		return r.addFolder(name, above)
	}
	if reason := r.env.Withheld(r.pathOf(name)); reason != "" {
		r.out.Notef(source.Info, "%s %s, so it is left out of the chart", r.pathOf(name), reason)
		return nil
	}
	return r.addFile(name, info)
}

func (r *folderReader) leadsOutside(name string) bool {
	if !r.isConfined {
		return false
	}
	_, isWithin := r.tree.At(r.pathOf(name))
	return !isWithin
}

func (r *folderReader) addFile(name string, info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file", name)
	}
	data, err := r.budget.ReadFileWithBudget(r.pathOf(name), info.Size())
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	in := r.root.Child(name)
	if in.Fetched {
		in, _ = r.tree.At(in.Path) // it may be a link to a file of the user's
	}
	r.out.Consult(in)
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if edited := r.edited(name); edited != nil {
		data = []byte(edited.Text)
	}
	r.files = append(r.files, &archive.BufferedFile{Name: name, ModTime: info.ModTime(), Data: data})
	return nil
}

// edited returns a file as a rewrite would leave it, or nil if the one on disk counts.
func (r *folderReader) edited(name string) *source.File {
	if !r.env.Rereading {
		return nil
	}
	if file := r.env.Files.Known(r.pathOf(name)); file != nil && !file.Binary {
		return file
	}
	return nil
}
