package manifests

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// maxFolderDepth is far beyond any tree of manifests.
const maxFolderDepth = 100

var versionControl = []string{".git", ".hg", ".svn"}

// gatherer turns the paths that the user gave into files. Its sets hold paths by source.Identity.
type gatherer struct {
	*scan
	out  *source.Found
	skip source.Globs

	given, own, seen map[string]bool
	inputs           []source.Input
}

// gather returns the files among the inputs, each once, in the order given and then by name.
func (s *scan) gather(out *source.Found) []source.Input {
	reserved := slices.Clone(s.Rules)
	for _, format := range s.formats {
		reserved = append(reserved, format.Reserved...)
	}
	var skip []string
	for _, pattern := range s.Skip {
		skip = append(skip, path.Clean(filepath.ToSlash(pattern)))
	}
	g := &gatherer{
		scan:  s,
		out:   out,
		skip:  source.NewGlobs(skip...),
		given: identities(s.Paths),
		own:   identities(s.Own),
		seen:  identities(reserved),
	}
	for _, argument := range s.Paths {
		g.addArgument(argument)
	}
	return g.inputs
}

func identities(paths []string) map[string]bool {
	set := map[string]bool{}
	for _, path := range paths {
		set[source.Identity(path)] = true
	}
	return set
}

func (g *gatherer) addArgument(argument string) {
	if g.offerArgument(argument) {
		return
	}
	if argument == source.Stdin {
		g.addFile(source.Input{Path: source.Stdin, Name: "stdin", Out: "stdin.yaml", Given: true})
		return
	}
	info, err := os.Stat(argument)
	if err != nil {
		g.out.Fail(source.Unreadable(argument, err))
		return
	}
	absolute, _ := filepath.Abs(argument) // so that "." has a name too
	name := filepath.Base(absolute)
	in := source.Input{Path: filepath.Clean(argument), Name: name, Out: name, Given: true}
	if !info.IsDir() {
		g.addFile(in)
		return
	}
	in.Name = "."
	if len(g.Paths) == 1 {
		in.Out = "."
	}
	g.addFolder(in, nil)
}

func (g *gatherer) offerArgument(argument string) bool {
	for _, format := range g.formats {
		if format.Argument != nil && format.Argument(argument, g.out) {
			return true
		}
	}
	return false
}

func (g *gatherer) offerFolder(folder source.Input) bool {
	for _, format := range g.formats {
		if format.Folder != nil && format.Folder(folder, g.out) {
			return true
		}
	}
	return false
}

// isNew reports whether this is the first path to lead to a file or folder.
func (g *gatherer) isNew(identity string) bool {
	seen := g.seen[identity]
	g.seen[identity] = true
	return !seen
}

func (g *gatherer) addFile(in source.Input) {
	if g.isNew(source.Identity(in.Path)) {
		g.inputs = append(g.inputs, in)
	}
}

// addFolder walks a folder, through symbolic links too. above holds the folders that lead to it.
func (g *gatherer) addFolder(folder source.Input, above []string) {
	identity := source.Identity(folder.Path)
	if slices.Contains(above, identity) {
		g.out.Errorf("%s is a symbolic link to a folder above it, which makes a loop", folder.Path).
			WithFix("remove the link, or leave it out with --skip '%s'", folder.Name)
		return
	}
	if len(above) == maxFolderDepth {
		g.out.Errorf("%s: folders are nested deeper than the limit of %d", folder.Path, maxFolderDepth).
			WithFix("name a folder further down")
		return
	}
	if !g.isNew(identity) || g.offerFolder(folder) {
		return
	}
	entries, err := os.ReadDir(folder.Path)
	if err != nil {
		g.out.Fail(source.Unreadable(folder.Path, err))
	}
	for _, entry := range entries {
		if !slices.Contains(versionControl, entry.Name()) {
			g.addEntry(folder.Child(entry.Name()), append(above, identity))
		}
	}
}

// addEntry takes one thing that lies in a folder.
func (g *gatherer) addEntry(in source.Input, above []string) {
	identity := source.Identity(in.Path)
	in.Given = len(g.given) > 1 && g.given[identity]
	info, err := os.Stat(in.Path)
	isFolder := err == nil && info.IsDir()
	if isFolder && g.isOutput(identity) {
		return
	}
	switch {
	case g.own[identity]:
		g.out.Notef(source.Detail, "skipped %s: it is airgap's own", in.Path)
	case g.skip.Match(in.Name, filepath.ToSlash(in.Path), path.Base(in.Name)):
		g.out.Notef(source.Detail, "skipped %s, as asked", in.Path)
	case err != nil && !isStrayLink(in, err):
		g.out.Fail(source.Unreadable(in.Path, err))
	case isFolder:
		g.addFolder(in, above)
	case err == nil && info.Mode().IsRegular():
		g.addFile(in)
	default:
		g.out.Notef(source.Detail, "skipped %s: not a file", in.Path)
	}
}

func (g *gatherer) isOutput(identity string) bool {
	return g.Output != "" && identity == source.Identity(g.Output)
}

// isStrayLink reports whether err is that of a link to nothing, whose name promised no manifest.
func isStrayLink(in source.Input, err error) bool {
	return errors.Is(err, fs.ErrNotExist) && !in.NamedAsDocument()
}
