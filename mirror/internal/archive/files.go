package archive

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// exists is true of a dangling link too.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// fileSize returns 0 if the size cannot be told.
func fileSize(file *os.File) int64 {
	info, err := file.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

// removeAll removes those of the files that exist.
func removeAll(paths []string) error {
	for _, path := range paths {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// position returns how far a section has been read.
func position(section *io.SectionReader) int64 {
	offset, _ := section.Seek(0, io.SeekCurrent) // it cannot fail
	return offset
}

// endedEarly is for a read that needed more bytes.
func endedEarly(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
