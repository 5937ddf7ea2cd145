package archive

import (
	"io/fs"

	"golang.org/x/sys/windows"
)

func freeSpace(dir string) (free int64, known bool) {
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return 0, false
	}
	var available uint64
	if err := windows.GetDiskFreeSpaceEx(name, &available, nil, nil); err != nil {
		return 0, false
	}
	return int64(available), true
}

func allocated(info fs.FileInfo) int64 { return info.Size() }
