package runtimes

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/airgap-tools/airgap/internal/version"
)

// Node is a machine's files. Its methods take paths as the node itself names them.
type Node struct {
	// Root is the folder that stands for the node's "/".
	Root    string
	Windows bool
	Files   Files // nil for an empty node
	// Release is the version of the node's runtime, if known.
	Release version.Version
}

// NewNode returns the node whose files are under root.
func NewNode(root string) Node { return Node{Root: root, Files: rootedFiles{root}} }

// Live reports whether the node is this machine.
func (n Node) Live() bool { return isFileSystemRoot(n.Root) }

// Path returns where a file of the node is on this machine.
func (n Node) Path(name string) string { return pathUnder(n.Root, name) }

// Resolve follows the symbolic links in a result of Path as the node would, so that none leads out of Root.
func (n Node) Resolve(path string) (string, error) { return rootedFiles{n.Root}.resolve(path) }

// Read returns a file's text, and whether it exists.
func (n Node) Read(name string) (content string, exists bool, err error) {
	content, err = n.Files.ReadText(n.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	return content, err == nil, err
}

// List returns the names in a folder, and whether it exists.
func (n Node) List(folder string) (names []string, exists bool) {
	entries, err := n.Files.ReadDir(n.Path(folder))
	return entryNames(entries), err == nil
}

// Has reports whether a file or folder exists, without reading it.
func (n Node) Has(name string) bool {
	path := n.Path(name)
	entries, _ := n.Files.ReadDir(filepath.Dir(path))
	return slices.Contains(entryNames(entries), filepath.Base(path))
}

// dropIns returns the paths of the files in a folder that have one of the extensions, in order of name.
func (n Node) dropIns(folder string, extensions ...string) []string {
	var paths []string
	names, _ := n.List(folder)
	for _, name := range names {
		if slices.Contains(extensions, filepath.Ext(name)) {
			paths = append(paths, folder+"/"+name)
		}
	}
	return paths
}

func entryNames(entries []fs.DirEntry) []string {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
