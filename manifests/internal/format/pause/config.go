package pause

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// configFile is the fact that a file belongs to a runtime's configuration.
type configFile struct {
	runtime string
	file    *source.File
}

func (r *reader) readFile(file *source.File, out *source.Found) bool {
	runtime := runtimes.Recognise(file.Text)
	// CRI-O reads whatever lies in its drop-in folder, and its own file however empty or damaged.
	if main, _ := runtimes.CRIOPaths(file.Path); filepath.Base(main) == "crio.conf" {
		runtime = runtimes.CRIO
	}
	if runtime == "" && file.Given && filepath.Base(file.Path) == "config.toml" && strings.TrimSpace(commentLine.ReplaceAllString(file.Text, "")) == "" {
		runtime = runtimes.Containerd
	}
	if runtime == "" {
		return r.readFlags(file, out)
	}
	out.Facts = append(out.Facts, configFile{runtime, file})
	return true
}

// files gives the runtimes' loader the scan's own copies, named from the file that led to them.
type files struct {
	*source.Files
	from source.Input
}

func (f files) file(path string) (*source.File, error) { return f.Read(f.from.Relative(path)) }

func (f files) ReadText(path string) (string, error) {
	file, err := f.file(path)
	if err != nil {
		return "", err
	}
	return file.Text, nil
}

func (files) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

// loaded is a runtime's whole configuration, and the place to set its pause image.
type loaded struct {
	*runtimes.Config
	files files
}

func (l *loaded) has(path string) bool {
	return slices.ContainsFunc(l.Files, func(f *runtimes.File) bool { return source.Identity(f.Path) == source.Identity(path) })
}

var numbered = regexp.MustCompile(`^\d+[-_]`)

// readConfigs lists the pause image of each configuration, and returns the runtimes that have one.
func (r *reader) readConfigs() map[string]bool {
	configured := map[string]bool{}
	var configs []*loaded
	for _, c := range source.Facts[configFile](r.all) {
		configured[c.runtime] = true
		if slices.ContainsFunc(configs, func(l *loaded) bool { return l.has(c.file.Path) }) {
			continue
		}
		l, err := r.load(c)
		if err != nil {
			r.all.Errors = append(r.all.Errors, err)
			continue
		}
		// A file that this one imports is no configuration of its own.
		configs = slices.DeleteFunc(configs, func(other *loaded) bool { return l.has(other.Files[0].Path) })
		if len(l.Files) > 0 {
			configs = append(configs, l)
		}
	}
	for _, l := range configs {
		path := l.Files[0].Path
		stray := l.Runtime == runtimes.Containerd && slices.ContainsFunc(configs, func(other *loaded) bool {
			return other != l && filepath.Ext(filepath.Dir(path)) == ".d" && filepath.Dir(filepath.Dir(path)) == filepath.Dir(other.Files[0].Path)
		})
		alone := !slices.ContainsFunc(configs, func(other *loaded) bool { return other != l && other.Runtime == l.Runtime })
		flag := slices.IndexFunc(r.all.Findings, func(f *source.Finding) bool { return runtimeOf(f) == l.Runtime && f.Origin.Rule == flagRule })
		first := r.read(l)
		switch {
		case stray:
			r.all.Notef(source.Warning, "%s: no config imports this file, so containerd does not read it\n  hint: add it to imports in config.toml, or name it alone", path)
		case alone && flag >= 0:
			r.all.Notef(source.Info, "%s: the flag there overrides the pause image of %s", r.all.Findings[flag].Origin, first.Label())
		case l.Pause == nil && numbered.MatchString(filepath.Base(path)) && slices.ContainsFunc(configs, func(other *loaded) bool { return other.Runtime == l.Runtime && other.Pause != nil }):
			// A default added here would override the other file once both are on a node.
			r.all.Notef(source.Info, "%s is taken for a drop-in that leaves the pause image to another file", path)
		default:
			r.list(l, first)
		}
	}
	return configured
}

func (r *reader) load(c configFile) (l *loaded, err error) {
	var release version.Version
	if versions := r.versions(c.runtime); len(versions) == 1 {
		release = versions[0]
	}
	l = &loaded{files: files{r.env.Files, c.file.Input}}
	if c.runtime == runtimes.CRIO {
		main, dropIns := runtimes.CRIOPaths(c.file.Path)
		l.Config, err = runtimes.LoadCRIO(l.files, main, dropIns, release)
	} else {
		l.Config, err = runtimes.LoadContainerd(l.files, c.file.Path, runtimes.ContainerdOptions{Release: release})
	}
	return l, err
}

// read records a configuration's files and warnings, and returns its first file.
func (r *reader) read(l *loaded) (first *source.File) {
	for _, warning := range l.Warnings {
		r.all.Notef(source.Warning, "%s", warning)
	}
	for _, f := range l.Files {
		file, _ := l.files.file(f.Path) // the loader has read it
		r.all.Read, first = append(r.all.Read, file), cmp.Or(first, file)
	}
	return first
}

func (r *reader) list(l *loaded, first *source.File) {
	if l.Pause == nil || l.Pause.Value == "" || l.MaybeDefault {
		if f := r.addDefaults(l.Runtime, first.Origin(0, "", ""), l.Version); f != nil && !l.MaybeDefault {
			f.Place = l
		}
		if !l.MaybeDefault {
			return
		}
	}
	setter, _ := l.files.file(l.Pause.File)
	image, err := ref.Parse(l.Pause.Value)
	if err != nil {
		r.all.Errorf("%s: %w\n  hint: correct the pause image's name", setter.At(l.Pause.Line), err)
		return
	}
	f := newFinding(l.Runtime, image, setter.Origin(l.Pause.Line, "pause-config", l.Pause.Path[len(l.Pause.Path)-1]))
	f.Spelling, f.Place = l.Pause.Value, l
	r.all.Add(f)
}

// Repoint implements source.Place.
func (l *loaded) Repoint(moves []*source.Move, edits *source.Edits) error {
	m := moves[0]
	if m.Stays() {
		return nil
	}
	changes, err := l.SetPause(m.To.String())
	if err != nil {
		return err
	}
	for _, change := range changes {
		file, _ := l.files.file(change.Path) // the loader has read it
		edits.Splice(file, change.Edits...)
	}
	return nil
}
