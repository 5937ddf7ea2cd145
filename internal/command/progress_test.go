package command

import (
	"bytes"
	"testing"
	"time"
)

func TestMeterShowsRateStallAndEnd(t *testing.T) {
	start := time.Now()
	meter := &transferMeter{preparing: "resolving images", verb: "fetching", began: start}
	if got := meter.status(start.Add(3 * time.Second)).text; got != "resolving images, 3s" {
		t.Errorf("before any byte: got %q", got)
	}

	meter.samples = []sample{{at: start, done: 100e6}}
	for _, step := range []struct {
		after time.Duration
		done  int64
		want  string
	}{
		{after: 10 * time.Second, done: 500e6, want: "fetching 500.0 MB of 2.0 GB, 40.0 MB/s, 38s left"},
		{after: time.Minute, done: 500e6, want: "fetching 500.0 MB of 2.0 GB, 0 B/s, waiting"},
		{after: 90 * time.Second, done: 2e9, want: "fetching 2.0 GB of 2.0 GB, 50.0 MB/s, finishing"},
	} {
		meter.report(step.done, 2e9)
		if got := meter.status(start.Add(step.after)).text; got != step.want {
			t.Errorf("after %s: got %q, want %q", step.after, got, step.want)
		}
	}
}

func TestBarLine(t *testing.T) {
	const text = "fetching 500.0 MB of 2.0 GB"
	for _, c := range []struct {
		done, total int64
		columns     int
		want        string
	}{
		{done: 0, total: 2e9, columns: 80, want: "   0% [            ]  " + text},
		{done: 500e6, total: 2e9, columns: 80, want: "  25% [===         ]  " + text},
		{done: 2e9, total: 2e9, columns: 80, want: " 100% [============]  " + text},
		{done: 3e9, total: 2e9, columns: 80, want: " 100% [============]  " + text},
		{done: 500e6, total: 2e9, columns: 20, want: "fetching 500.0 MB o"},
		{columns: 80, want: text},
	} {
		if got := barLine(transferStatus{text: text, done: c.done, total: c.total}, c.columns); got != c.want {
			t.Errorf("%d of %d in %d columns: got %q, want %q", c.done, c.total, c.columns, got, c.want)
		}
	}
}

func TestMessageTakesThePlaceOfTheBar(t *testing.T) {
	var stderr bytes.Buffer
	screen := &terminal{err: &stderr}
	screen.setStatus("12345")
	screen.setStatus("123")
	screen.notef("hello")
	if want := "\r12345\r123  \r   \rairgap: hello\n"; stderr.String() != want {
		t.Errorf("got %q, want %q", stderr.String(), want)
	}
}
