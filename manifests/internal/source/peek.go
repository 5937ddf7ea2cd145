package source

import (
	"os"

	"github.com/airgap-tools/airgap/internal/text"
)

// maxSibling is far above the largest inventories, and keeps a look around a folder quick.
const maxSibling = 4 << 20

// Peek returns a file that need not be an input. If it is one, reading it as that reports any error.
func Peek(path string) *File {
	file := &File{Input: Alone(path)}
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxSibling {
		data, _ := os.ReadFile(path)
		file.Text, _, _ = text.Decode(data)
	}
	return file
}
