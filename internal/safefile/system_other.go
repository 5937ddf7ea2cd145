//go:build !linux && !darwin

package safefile

import (
	"io/fs"
	"os"
)

// Windows has no owners, modes or bind mounts of the Unix kind: a new file takes its folder's access list.

// OpenToOthers reports whether anyone but its owner has access to a file.
func OpenToOthers(fs.FileInfo) bool { return false }

func inheritMetadata(*os.File, string, fs.FileInfo) error { return nil }
func isHardLinked(fs.FileInfo) bool                       { return false }
func checkFolderWritable(string) error                    { return nil }
func onSameDevice(_, _ string) bool                       { return true }
func isReadOnlyError(error) bool                          { return false }
func isMountPointError(error) bool                        { return false }
