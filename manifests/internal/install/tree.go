// Package install holds what all installers need: the files of their sources, and the objects that they refer to.
package install

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Tree is the files of one source: the user's checkout, a commit of another repository, or an artifact.
// Nothing outside it is read for an installer, whatever its paths and links say.
type Tree struct {
	env  *source.Env
	root source.Input
	// linked are the trees that this one's links may lead into.
	linked []Tree
}

// Checkout returns the user's own tree that a file lies in, or came out of. That is its Git checkout. Where there is
// none, or none that has the wanted path, it is the folder that the user named, and else the working folder.
func Checkout(env *source.Env, file *source.File, wanted string) Tree {
	if above := file.Installers(); len(above) > 0 {
		file = above[0].File
	}
	roots := possibleRoots(env, file.Path)
	hasWanted := func(root string) bool { return source.Exists(filepath.Join(root, filepath.FromSlash(wanted))) }
	return localTree(env, file.Input, roots[max(0, slices.IndexFunc(roots, hasWanted))])
}

// Around returns the widest tree of the user's that a file lies in, for a file that no installer has asked for.
func Around(env *source.Env, file source.Input) Tree {
	shortest := func(a, b string) int { return cmp.Compare(len(a), len(b)) }
	return localTree(env, file, slices.MinFunc(possibleRoots(env, file.Path), shortest))
}

// possibleRoots returns at least one folder, as identities.
func possibleRoots(env *source.Env, path string) []string {
	identity := source.Identity(path)
	if path == source.Stdin {
		identity = source.Identity("stdin")
	}
	var roots []string
	checkout, isInGit := fetch.FindCheckout(filepath.Dir(identity))
	if isInGit {
		roots = append(roots, source.Identity(checkout.Root))
	}
	for _, named := range env.Roots {
		if folder := source.Identity(named.Path); folder != identity && safefile.IsWithin(identity, folder) {
			roots = append(roots, folder)
		}
	}
	if working := source.Identity("."); !isInGit && safefile.IsWithin(identity, working) {
		roots = append(roots, working)
	}
	return append(roots, filepath.Dir(identity))
}

// localTree names the tree's files in the way that a file in it is named.
func localTree(env *source.Env, file source.Input, root string) Tree {
	if relative, err := filepath.Rel(source.Identity("."), root); err == nil && !filepath.IsAbs(file.Path) {
		root = relative
	}
	folder := source.Input{Path: root, Name: ".", Out: ".", Outside: true}
	return Tree{env: env, root: folder}
}

// Fetched returns the tree in a folder of the cache. Messages call it by the name.
func Fetched(env *source.Env, folder, name string) Tree {
	return Tree{env: env, root: source.Input{Path: folder, Name: name, Outside: true, Fetched: true}}
}

// Root returns the tree's top folder.
func (t Tree) Root() source.Input { return t.root }

// Find returns the file or folder at a path from the root. As for the installers, that may start with a slash.
func (t Tree) Find(name string) (source.Input, error) {
	name = Clean(name)
	in, isWithin := t.At(filepath.Join(t.root.Path, filepath.FromSlash(name)))
	if !isWithin {
		return in, hint.Errorf("%s leads out of its repository", name).WithFix("correct the path")
	}
	if !source.Exists(in.Path) {
		return in, hint.Errorf("%s: %w", name, fs.ErrNotExist).
			WithFix("correct the path; it starts at the root of a Git checkout, or of the folder that you name")
	}
	return in, nil
}

// Read returns the file at a path from the root.
func (t Tree) Read(name string) (*source.File, error) {
	in, err := t.Find(name)
	if err != nil {
		return nil, err
	}
	return t.env.Files.Read(in)
}

// At returns the input at a path of this host. It reports false if the path leads out of the tree.
func (t Tree) At(path string) (source.Input, bool) {
	identity := source.Identity(path)
	relative, err := filepath.Rel(source.Identity(t.root.Path), identity)
	if err != nil || !filepath.IsLocal(relative) {
		return t.atLinked(identity)
	}
	if in, isNamed := t.env.AmongInputs(identity); isNamed && !t.root.Fetched {
		return in, true
	}
	return t.root.Child(relative), true
}

func (t Tree) atLinked(path string) (source.Input, bool) {
	for _, other := range t.linked {
		if in, isWithin := other.At(path); isWithin {
			return in, true
		}
	}
	return source.Input{}, false
}

// With returns a tree whose paths may also lead into others.
func (t Tree) With(others ...Tree) Tree {
	t.linked = slices.Concat(t.linked, others)
	return t
}

// FS returns the tree's names, for matching patterns. Read each file through Find, which knows where links lead.
func (t Tree) FS() fs.FS { return os.DirFS(t.root.Path) }

// Files returns the paths from the root of the files below a folder. It leaves out Git's own, and the folders that
// enter refuses.
func (t Tree) Files(folder string, enter func(folder string) bool) []string {
	folder = Clean(folder)
	var names []string
	visit := func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			names = append(names, name)
		case name != folder && (entry.Name() == ".git" || !enter(name)):
			return fs.SkipDir
		}
		return nil
	}
	_ = fs.WalkDir(t.FS(), folder, visit) // Find reports a path that is wrong
	return names
}

// Clean returns a path from the root as package fs takes it.
func Clean(name string) string { return path.Clean(strings.TrimLeft(filepath.ToSlash(name), "/")) }

// NameOf returns the path from the root of a file or folder that lies in the tree.
func (t Tree) NameOf(in source.Input) string {
	relative, _ := filepath.Rel(source.Identity(t.root.Path), source.Identity(in.Path))
	return filepath.ToSlash(relative)
}
