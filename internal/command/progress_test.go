package command

import (
	"testing"
	"time"
)

func TestProgressLine(t *testing.T) {
	start := time.Now()
	moving := []sample{{start, 100e6}, {start.Add(10 * time.Second), 500e6}}
	stalled := []sample{moving[1], {start.Add(time.Minute), 500e6}}
	for _, c := range [][2]string{
		{progressLine("fetching", moving, 2e9, 80), "[====               ] fetching 500.0 MB of 2.0 GB, 40.0 MB/s, 38s left"},
		{progressLine("fetching", moving, 2e9, 20), "fetching 500.0 MB o"},
		{progressLine("pushing", stalled, 2e9, 0), "pushing 500.0 MB of 2.0 GB, 0 B/s, waiting"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
