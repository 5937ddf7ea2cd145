package rewrite

import (
	"path/filepath"
	"strings"

	"github.com/airgap-tools/airgap/internal/safefile"
)

// Write makes all of the changes or none. It refuses if a file no longer holds what was read.
//
// Each file is replaced in one step, and keeps its mode, owner and extended attributes; a symbolic link
// stays, and its target changes. Where a replacement would lose something or cannot be made (hard links,
// a mount point, an owner that this user cannot give) the file is overwritten instead. No temporary file
// is ever where CRI-O or the kubelet would read it.
func Write(changes []Change) error {
	var needed []safefile.Change
	for _, change := range changes {
		if change.Changed() {
			needed = append(needed, safefile.Change(change))
		}
	}
	return safefile.Apply(needed, watchedFolders)
}

// watchedFolders returns the folders above a file in which a running program might read a temporary file.
func watchedFolders(file string) []safefile.Watched {
	var watched []safefile.Watched
	parent := filepath.Dir(file)

	// The kubelet reads one level and skips hidden files. Other programs match a pattern in a folder called *.d.
	if strings.HasSuffix(parent, "manifests") || strings.HasSuffix(parent, ".d") {
		watched = append(watched, safefile.Watched{Folder: parent})
	}
	// CRI-O reads every file below its drop-in folder, hidden ones too.
	for folder := parent; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == "crio.conf.d" {
			watched = append(watched, safefile.Watched{Folder: folder, ReadsHidden: true})
		}
	}
	return watched
}
