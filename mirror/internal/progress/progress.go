// Package progress counts the bytes of a transfer.
package progress

import "sync/atomic"

// Func is told how many bytes are done, often and from any goroutine.
type Func = func(done, total int64)

// Meter adds up the bytes that many goroutines move.
type Meter struct {
	report Func
	total  int64
	done   atomic.Int64
}

// NewMeter returns a meter for a transfer of total bytes. report may be nil.
func NewMeter(total int64, report Func) *Meter {
	return &Meter{report: report, total: total}
}

// Add counts bytes, and reports the new sum. A negative count takes back bytes that have to move again.
func (m *Meter) Add(bytes int64) {
	done := m.done.Add(bytes)
	if m.report != nil {
		m.report(min(done, m.total), m.total)
	}
}

// Done returns the bytes counted so far.
func (m *Meter) Done() int64 { return m.done.Load() }
