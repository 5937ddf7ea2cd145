package safefile

import (
	"context"
	"sync"
	"sync/atomic"
)

var (
	// writing is held for reading by each Write and Apply that is under way.
	writing  sync.RWMutex
	stopping atomic.Bool
)

// Stop is for a program that is about to exit while its work goes on. It returns once each Write and Apply has
// either finished or been undone. No other can start after that.
func Stop() {
	stopping.Store(true)
	writing.Lock()
}

// checkNotStopping lets a long Apply give up while it has touched no file.
func checkNotStopping() error {
	if stopping.Load() {
		return context.Canceled
	}
	return nil
}
