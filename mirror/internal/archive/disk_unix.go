//go:build unix

package archive

import (
	"io/fs"
	"syscall"

	"golang.org/x/sys/unix"
)

// statBlock is the unit in which stat counts blocks, whatever the file system's own.
const statBlock = 512

func freeSpace(dir string) (free int64, known bool) {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil || stat.Blocks == 0 {
		return 0, false
	}
	return int64(stat.Bavail) * int64(stat.Bsize), true //nolint:unconvert // the types differ between systems
}

// allocated returns how much of the disk a file has claimed, which is less than its size if it has holes.
func allocated(info fs.FileInfo) int64 {
	blocks := info.Sys().(*syscall.Stat_t).Blocks
	return min(blocks*statBlock, info.Size())
}
