package manifests

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/airgap-tools/airgap/manifests/internal/format/documents"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// maxFolderDepth is far beyond any tree of manifests.
const maxFolderDepth = 100

var versionControl = []string{".git", ".hg", ".svn"}

type gatherer struct {
	*scan
	out    *source.Found
	skip   []func(string) bool
	seen   map[string]bool
	given  map[string]bool
	inputs []source.Input
}

// gather returns the files among the inputs, each once, in the order given and then by name.
func (s *scan) gather(out *source.Found) []source.Input {
	g := &gatherer{scan: s, out: out, seen: map[string]bool{}, given: map[string]bool{}}
	for _, path := range s.Paths {
		g.given[source.Identity(path)] = true
	}
	for _, pattern := range s.Skip {
		g.skip = append(g.skip, source.Glob(path.Clean(filepath.ToSlash(pattern))))
	}
	for _, file := range s.Rules {
		g.seen[source.Identity(file)] = true
	}
	for _, spec := range s.Values {
		_, file := helm.ValuesFile(spec)
		g.seen[source.Identity(file)] = true
	}
	for _, given := range s.Paths {
		absolute, _ := filepath.Abs(given)
		in := source.Input{Path: filepath.Clean(given), Name: filepath.Base(absolute), Out: filepath.Base(absolute), Given: true}
		info, err := os.Stat(given)
		switch {
		case helm.IsAddress(given):
		case given == source.Stdin:
			in.Name, in.Out = "stdin", "stdin.yaml"
			g.file(in)
		case err != nil:
			out.Errors = append(out.Errors, source.Unreadable(given, err))
		case info.IsDir():
			if in.Name = "."; len(s.Paths) == 1 {
				in.Out = "."
			}
			g.folder(in, nil)
		default:
			g.file(in)
		}
	}
	return g.inputs
}

func (g *gatherer) first(in source.Input) bool {
	identity := source.Identity(in.Path)
	seen := g.seen[identity]
	g.seen[identity] = true
	return !seen
}

func (g *gatherer) file(in source.Input) {
	if g.first(in) {
		g.inputs = append(g.inputs, in)
	}
}

// folder walks a folder, through symbolic links too. above holds the folders that lead to it.
func (g *gatherer) folder(in source.Input, above []string) {
	identity := source.Identity(in.Path)
	switch {
	case slices.Contains(above, identity):
		g.out.Errorf("%s is a symbolic link to a folder above it, which makes a loop\n  hint: remove the link, or leave it out with --skip '%s'", in.Path, in.Name)
		return
	case len(above) == maxFolderDepth:
		g.out.Errorf("%s: folders are nested deeper than the limit of %d\n  hint: name a folder further down", in.Path, maxFolderDepth)
		return
	case !g.first(in), slices.ContainsFunc(g.formats, func(f source.Format) bool { return f.Folder != nil && f.Folder(in, g.out) }):
		return
	}
	entries, err := os.ReadDir(in.Path)
	if err != nil {
		g.out.Errors = append(g.out.Errors, source.Unreadable(in.Path, err))
	}
	for _, entry := range entries {
		child := in.Relative(filepath.Join(in.Path, entry.Name()))
		child.Given = len(g.given) > 1 && g.given[source.Identity(child.Path)]
		info, err := os.Stat(child.Path)
		switch {
		case slices.Contains(versionControl, entry.Name()):
		case g.Output != "" && err == nil && info.IsDir() && source.Identity(child.Path) == source.Identity(g.Output):
		case slices.ContainsFunc(g.Own, func(own string) bool { return source.Identity(own) == source.Identity(child.Path) }):
			g.out.Notef(source.Detail, "skipped %s: it is airgap's own", child.Path)
		case g.skipped(child):
			g.out.Notef(source.Detail, "skipped %s, as asked", child.Path)
		case err != nil && (documents.IsNamedAsDocument(child.Path) || !os.IsNotExist(err)):
			g.out.Errors = append(g.out.Errors, source.Unreadable(child.Path, err))
		case err == nil && info.IsDir():
			g.folder(child, append(above, identity))
		case err == nil && info.Mode().IsRegular():
			g.file(child)
		default:
			g.out.Notef(source.Detail, "skipped %s: not a file", child.Path)
		}
	}
}

func (g *gatherer) skipped(in source.Input) bool {
	return slices.ContainsFunc(g.skip, func(matches func(string) bool) bool {
		return matches(in.Name) || matches(filepath.ToSlash(in.Path)) || matches(path.Base(in.Name))
	})
}
