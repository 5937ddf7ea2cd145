package safefile

import (
	"errors"
	"io/fs"
	"os"
)

// ErrLocked is the error for a file that another run has open with OpenLocked.
var ErrLocked = errors.New("locked")

// OpenLocked opens or creates a file that one run at a time may use. The lock ends when the file is closed.
func OpenLocked(path string, perm fs.FileMode) (*os.File, error) {
	for {
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, perm)
		if err != nil {
			return nil, err
		}
		if !tryLock(file) {
			_ = file.Close()
			return nil, ErrLocked
		}
		// The run that held the lock may have removed the file meanwhile.
		held, err := file.Stat()
		if err != nil {
			return nil, errors.Join(err, file.Close())
		}
		if isFile(path, held) {
			return file, nil
		}
		_ = file.Close()
	}
}

// RemoveLocked closes and removes a file. It holds the lock until the name is gone, except on Windows, which removes
// no open file.
func RemoveLocked(file *os.File) {
	err := os.Remove(file.Name())
	_ = file.Close()
	if err != nil {
		_ = os.Remove(file.Name())
	}
}
