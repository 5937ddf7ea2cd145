// Package scratch keeps large data in the folder for temporary files, and shows them as memory that the system may
// take back at any time.
package scratch

import (
	"bufio"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/edsrzf/mmap-go"

	"github.com/airgap-tools/airgap/internal/hint"
)

// Space holds data until it is closed. The zero value is ready to use, from any goroutine.
type Space struct {
	mu     sync.Mutex
	files  []*os.File
	mapped []mmap.MMap
}

// ErrNoRoom is matched by the error for data that the disk has not taken.
var ErrNoRoom = errors.New("cannot write a temporary file")

// Keep returns what write writes. It must not be changed.
func (s *Space) Keep(write func(io.Writer) error) ([]byte, error) {
	file, err := os.CreateTemp("", "airgap-")
	if err != nil {
		return nil, noRoom(err)
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	_ = os.Remove(file.Name())
	buffered := bufio.NewWriterSize(file, 256<<10)
	err = write(buffered)
	if failure := buffered.Flush(); failure != nil {
		err = noRoom(failure)
	}
	var data mmap.MMap
	if size, _ := file.Seek(0, io.SeekCurrent); err == nil && size > 0 {
		data, err = mmap.Map(file, mmap.RDONLY, 0)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files = append(s.files, file)
	if data != nil {
		s.mapped = append(s.mapped, data)
	}
	return data, err
}

func noRoom(err error) error {
	return hint.Errorf("%w: %w", ErrNoRoom, err).
		WithFix("make room in %s, or name another folder in TMPDIR", os.TempDir())
}

// Close frees all that is kept.
func (s *Space) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Nothing is lost if one of these fails.
	for _, data := range s.mapped {
		_ = data.Unmap()
	}
	for _, file := range s.files {
		_ = file.Close()
		_ = os.Remove(file.Name())
	}
	s.files = nil
	s.mapped = nil
}
