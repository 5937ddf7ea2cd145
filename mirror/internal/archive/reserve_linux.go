package archive

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// reserve claims the disk at once, so that it cannot fill up hours later.
func reserve(file *os.File, size int64) error {
	err := unix.Fallocate(int(file.Fd()), 0, 0, size)
	doesNotFit := errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EFBIG)
	if err == nil || doesNotFit {
		return err
	}
	// Some file systems cannot reserve.
	return file.Truncate(size)
}

// startWriteback has the kernel begin to write part of a file to the disk, and does not wait for it.
func startWriteback(file *os.File, offset, size int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, size, unix.SYNC_FILE_RANGE_WRITE) // only a hint
}
