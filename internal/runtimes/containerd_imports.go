package runtimes

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/tomldoc"
)

// importReader adds containerd's root file and its imports to a Config.
type importReader struct {
	config   *Config
	files    Files
	rootFile string
	nodeRoot string // "" if the files are a copy
}

// readAll reads the root file, then its imports in order, then theirs; each file once.
func (r importReader) readAll() error {
	seen := map[string]bool{}
	for queue := []string{r.rootFile}; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		if seen[filepath.Clean(path)] {
			continue
		}
		seen[filepath.Clean(path)] = true

		file, err := r.config.addFile(r.files, path)
		if err != nil {
			return err
		}
		imported, err := r.importsOf(file)
		if err != nil {
			return err
		}
		queue = append(queue, imported...)
	}
	return nil
}

func (r importReader) importsOf(file *File) ([]string, error) {
	if file.Path == r.rootFile && !file.Doc.Has("imports") {
		return r.defaultImports(file), nil
	}
	var paths []string
	for _, entry := range file.Doc.Strings() {
		if !slices.Equal(entry.Path, []string{"imports"}) {
			continue
		}
		if found, exists := r.find(entry.Value, file); exists {
			paths = append(paths, found...)
			continue
		}
		if err := r.reportMissing(entry, file); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// defaultImports returns what containerd reads beside a root file that has no imports line. Only the 2.3 branch
// reads anything, from 2.3.9 on.
func (r importReader) defaultImports(root *File) []string {
	if release := r.config.release; !release.AtLeast(2, 3, 9) || !release.Before(2, 4) {
		return nil
	}
	paths, _ := r.find("conf.d/*.toml", root)
	return paths
}

// reportMissing deals with an import that was not found. containerd does not mind a pattern that matches nothing.
func (r importReader) reportMissing(entry tomldoc.String, importer *File) error {
	name := entry.Value
	isCopy := r.nodeRoot == ""
	mayBeLeftOut := !isPattern(name) || isAbsolute(name)
	if isCopy && mayBeLeftOut {
		r.config.warn(Warning{
			Kind: Unread, File: importer.Path, Line: entry.Line,
			Message: fmt.Sprintf("the import %s is not among these files, and could change the pause image", name),
			Hint:    "if the node has it, copy the node's whole containerd folder",
		})
		return nil
	}
	if isPattern(name) {
		return nil
	}
	return hint.Errorf(
		"%s: the import %s does not exist, so containerd does not start",
		place(importer.Path, entry.Line), name,
	).WithFix("restore the file, or take it out of imports")
}

func isPattern(name string) bool { return strings.Contains(name, "*") }

// importPlace is a folder and a name or pattern below it. They are apart because the folder is no pattern.
type importPlace struct{ folder, name string }

// find returns an import's files at the first of its places that exists. A pattern exists if its folder does.
func (r importReader) find(name string, importer *File) (paths []string, exists bool) {
	for _, place := range r.placesOf(name, importer) {
		if isPattern(place.name) {
			if matches, exists := r.glob(place.folder, strings.Split(place.name, "/")); exists {
				return matches, true
			}
			continue
		}
		path := filepath.Join(place.folder, place.name)
		if _, err := r.files.ReadText(path); !errors.Is(err, fs.ErrNotExist) {
			return []string{path}, true
		}
	}
	return nil, false
}

// placesOf returns where an import may be, likeliest first.
func (r importReader) placesOf(name string, importer *File) []importPlace {
	if !isAbsolute(name) {
		return []importPlace{{folder: filepath.Dir(importer.Path), name: path.Clean(filepath.ToSlash(name))}}
	}
	if r.nodeRoot != "" {
		return []importPlace{{folder: r.nodeRoot, name: belowRoot(name)}}
	}
	return r.placesInCopy(name)
}

// placesInCopy guesses where an absolute import went when someone copied the node's files.
func (r importReader) placesInCopy(name string) []importPlace {
	folder := filepath.Dir(r.rootFile)
	absolute, _ := filepath.Abs(folder)
	absolute = filepath.ToSlash(absolute)
	if rest, isInPlace := strings.CutPrefix(name, absolute+"/"); isInPlace {
		return []importPlace{{folder: folder, name: rest}}
	}

	var places []importPlace
	relative := belowRoot(name)
	// The copy may be of the node's whole tree, of containerd's folder, or of any folder on the way.
	if strings.HasSuffix(absolute, "/etc/containerd") {
		places = append(places, importPlace{folder: filepath.Join(folder, "..", ".."), name: relative})
	}
	if _, rest, ok := strings.Cut(relative, "containerd/"); ok {
		places = append(places, importPlace{folder: folder, name: rest})
	}
	for _, tail := range pathTails(relative) {
		places = append(places, importPlace{folder: folder, name: tail})
	}
	// This machine's own configuration says nothing of the node that the copy came from.
	if !strings.HasPrefix(relative, "etc/") && !hasDriveLetter(name) {
		places = append(places, importPlace{folder: "/", name: relative})
	}
	return places
}

// belowRoot returns a node's absolute path with forward slashes, and without its drive or first slash.
func belowRoot(name string) string {
	return strings.TrimPrefix(filepath.ToSlash(pathUnder("/", name)), "/")
}

// pathTails returns a/b/c, b/c and c. It leaves out a bare pattern, which would match the root file's neighbours.
func pathTails(name string) []string {
	var tails []string
	for strings.Contains(name, "/") {
		tails = append(tails, name)
		_, name, _ = strings.Cut(name, "/")
	}
	if !isPattern(name) {
		tails = append(tails, name)
	}
	return tails
}

// glob returns the files below folder that match a pattern, which is given as its parts between slashes.
func (r importReader) glob(folder string, parts []string) (matches []string, exists bool) {
	first := parts[0]
	rest := parts[1:]
	if len(rest) > 0 && !strings.ContainsAny(first, `*?[`) {
		return r.glob(filepath.Join(folder, first), rest)
	}
	entries, err := r.files.ReadDir(folder)
	for _, entry := range entries {
		if ok, _ := path.Match(first, entry.Name()); !ok {
			continue
		}
		match := filepath.Join(folder, entry.Name())
		if len(rest) > 0 {
			deeper, _ := r.glob(match, rest)
			matches = append(matches, deeper...)
		} else if !entry.IsDir() {
			matches = append(matches, match)
		}
	}
	return matches, err == nil
}
