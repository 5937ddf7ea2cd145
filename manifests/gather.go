package manifests

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// maxFolderDepth is far beyond any tree of manifests.
const maxFolderDepth = 100

var versionControl = []string{".git", ".hg", ".svn"}

// gatherer turns the paths that the user gave into files. Its sets hold paths by source.Identity.
type gatherer struct {
	*scan
	out  *source.Found
	skip glob.Set

	// takeFolder reports whether a folder is dealt with, so that it is not looked into.
	takeFolder func(folder source.Input, above []string) bool

	given, own, seen map[string]bool
	prefixes         map[string]string // by argument
	inputs           []source.Input
}

// gather returns the files among the inputs, each once, in the order given and then by name.
func (s *scan) gather(out *source.Found) []source.Input {
	g := s.newGatherer(out)
	g.takeFolder = g.offerFolder
	g.prefixes = prefixesOf(s.Paths)
	for _, argument := range s.Paths {
		g.addArgument(argument)
	}
	return g.inputs
}

// survey is source.Env.Survey.
func (s *scan) survey(folder source.Input, whole func(source.Input) bool) []source.Input {
	g := s.newGatherer(&source.Found{})
	g.takeFolder = func(in source.Input, _ []string) bool {
		if !whole(in) {
			return false
		}
		g.inputs = append(g.inputs, in)
		return true
	}
	g.addFolder(folder, nil)
	return g.inputs
}

func (s *scan) newGatherer(out *source.Found) *gatherer {
	reserved := slices.Clone(s.Rules)
	for _, format := range s.formats {
		reserved = append(reserved, format.Reserved...)
	}
	var skip []string
	for _, pattern := range s.Skip {
		skip = append(skip, path.Clean(filepath.ToSlash(pattern)))
	}
	return &gatherer{
		scan:  s,
		out:   out,
		skip:  glob.New(skip...),
		given: identities(s.Paths),
		own:   identities(s.Own),
		seen:  identities(reserved),
	}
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
		g.inputNames = append(g.inputNames, redact.Address(argument))
		return
	}
	if argument == source.Stdin {
		g.inputNames = append(g.inputNames, "stdin")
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
	in := source.Input{Path: filepath.Clean(argument), Name: name, Out: name, Given: true, Prefix: g.prefixes[argument]}
	if !info.IsDir() {
		// A pipe's name, such as /dev/fd/63, is that of any other pipe too.
		if info.Mode().IsRegular() {
			g.inputNames = append(g.inputNames, in.FullName())
		}
		g.env.Roots = append(g.env.Roots, in)
		g.addFile(in)
		return
	}
	in.Name = "."
	if len(g.Paths) == 1 {
		in.Out = "."
	}
	g.inputNames = append(g.inputNames, in.FullName())
	g.env.Roots = append(g.env.Roots, in)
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

func (g *gatherer) offerFolder(folder source.Input, above []string) bool {
	found := &source.Found{}
	isTaken := false
	for _, format := range g.formats {
		if format.Folder != nil && format.Folder(folder, found) {
			isTaken = true
		}
	}
	g.out.Merge(found)
	for _, leftover := range found.Leftovers {
		g.addEntry(leftover, above)
	}
	return isTaken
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
		g.out.Notef(source.Detail, "skipped %s: it links to a folder above it, which is read already", folder.Path)
		return
	}
	if len(above) == maxFolderDepth {
		g.out.Errorf("%s: folders are nested deeper than the limit of %d", folder.Path, maxFolderDepth).
			WithFix("name a folder further down")
		return
	}
	above = append(above, identity)
	if !g.isNew(identity) || g.takeFolder(folder, above) {
		return
	}
	entries, err := os.ReadDir(folder.Path)
	if err != nil {
		g.out.Fail(source.Unreadable(folder.Path, err))
	}
	for _, entry := range entries {
		g.addEntry(folder.Child(entry.Name()), above)
	}
}

// addEntry takes one thing that lies in a folder.
func (g *gatherer) addEntry(in source.Input, above []string) {
	if slices.Contains(versionControl, in.Base()) {
		return
	}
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
	case err == nil && !in.Given && isStray(in, info):
		g.out.Notef(source.Detail, "skipped %s: not a kind of input", in.Path)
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
