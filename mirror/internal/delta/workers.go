package delta

import (
	"runtime"

	"github.com/pbnjay/memory"
)

// The memory that one call takes at most, whatever the size of its blobs.
const (
	MakeMemory  = 512 << 20
	ApplyMemory = 256 << 20
)

// Workers returns how many calls that each take some memory may run at once: one a core, in half of this host's memory.
func Workers(each uint64) int {
	return min(runtime.GOMAXPROCS(0), max(1, int(memory.TotalMemory()/2/each)))
}
