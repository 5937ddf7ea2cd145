//go:build linux || darwin

package safefile

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxAttributeSize is the most that Linux allows for one extended attribute, and for the list of their names.
const maxAttributeSize = 64 << 10

// OpenToOthers reports whether anyone but its owner has access to a file.
func OpenToOthers(info fs.FileInfo) bool { return info.Mode().Perm()&0o077 != 0 }

// inheritMetadata gives a staged copy the owner and the extended attributes (SELinux label, ACL) of the original.
func inheritMetadata(temp *os.File, original string, info fs.FileInfo) error {
	stat := info.Sys().(*syscall.Stat_t)
	err := temp.Chown(int(stat.Uid), int(stat.Gid))
	if errors.Is(err, unix.EINVAL) {
		// In a user namespace, an owner from outside it is "invalid".
		return fs.ErrPermission
	}
	if err != nil {
		return err
	}
	copyAttributes(temp, original)
	return nil
}

func copyAttributes(temp *os.File, original string) {
	buffer := make([]byte, maxAttributeSize)
	size, err := unix.Listxattr(original, buffer)
	if err != nil {
		return // the file system has none
	}
	names := string(buffer[:size])
	for name := range strings.SplitSeq(names, "\x00") {
		size, err := unix.Getxattr(original, name, buffer)
		if err != nil {
			continue
		}
		// Some attributes are the kernel's to set, and it has done so.
		_ = unix.Fsetxattr(int(temp.Fd()), name, buffer[:size], 0)
	}
}

func isHardLinked(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

func checkFolderWritable(folder string) error { return unix.Access(folder, unix.W_OK|unix.X_OK) }

func onSameDevice(first, second string) bool {
	var firstStat, secondStat unix.Stat_t
	if unix.Stat(first, &firstStat) != nil || unix.Stat(second, &secondStat) != nil {
		return false
	}
	return firstStat.Dev == secondStat.Dev
}

func isReadOnlyError(err error) bool { return errors.Is(err, unix.EROFS) }

func isMountPointError(err error) bool {
	return errors.Is(err, unix.EBUSY) || errors.Is(err, unix.EXDEV)
}
