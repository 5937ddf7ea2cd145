package command

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
)

const (
	redrawEvery = 200 * time.Millisecond
	// logEvery is for a log, where a line should show that a long transfer lives without burying the rest.
	logEvery = 10 * time.Second
	// rateWindow smooths the rate, and forgets an outage soon after it ends.
	rateWindow = 20 * time.Second
)

// progress shows a bar on a terminal, and a plain line now and then elsewhere, until stop is called.
// It goes by the clock and not by the bytes, so that a stall shows as one. Until bytes move, it shows preparing.
func (t *terminal) progress(preparing, verb string) (report mirror.Progress, stop func()) {
	var done, total atomic.Int64
	var first atomic.Pointer[sample]
	start, width, every := time.Now(), 0, logEvery
	file, ok := t.err.(*os.File)
	if ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		width, every = 80, redrawEvery
	}
	quit, ended := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(ended)
		ticker := time.NewTicker(every)
		defer ticker.Stop()
		var samples []sample
		for {
			select {
			case <-quit:
				t.setStatus("")
				return
			case <-ticker.C:
			}
			show := func(line string) { t.notef("%s", line) }
			if width > 0 {
				if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
					width = columns
				}
				show = t.setStatus
			}
			if total.Load() == 0 {
				show(fmt.Sprintf("%s, %s", preparing, time.Since(start).Round(time.Second)))
				continue
			}
			if samples == nil {
				samples = append(samples, *first.Load())
			}
			if samples = append(samples, sample{time.Now(), done.Load()}); len(samples) > 2 && time.Since(samples[1].at) > rateWindow {
				samples = samples[1:]
			}
			show(progressLine(verb, samples, total.Load(), width))
		}
	}()
	return func(n, of int64) {
			if first.Load() == nil {
				first.Store(&sample{time.Now(), n})
			}
			done.Store(n)
			total.Store(of)
		}, func() {
			close(quit)
			<-ended
		}
}

type sample struct {
	at   time.Time
	done int64
}

// progressLine has a bar if there is a width with room for one.
func progressLine(verb string, samples []sample, total int64, width int) string {
	first, last := samples[0], samples[len(samples)-1]
	rate := max(float64(last.done-first.done)/max(last.at.Sub(first.at).Seconds(), 0.001), 0)
	left := "waiting"
	if last.done == total {
		left = "finishing"
	} else if rate >= 1 {
		left = (time.Duration(min(float64(total-last.done)/rate, 1e9)+1) * time.Second).String() + " left"
	}
	line := fmt.Sprintf("%s %s of %s, %s/s, %s", verb, units.Bytes(last.done), units.Bytes(total), units.Bytes(int64(rate)), left)
	if width == 0 {
		return line
	}
	// The longest text is about 57 columns; a bar of fixed length does not jump about.
	if cells := min(width-61, 40); cells >= 5 {
		filled := int(float64(last.done) / float64(total) * float64(cells))
		line = "[" + strings.Repeat("=", filled) + strings.Repeat(" ", cells-filled) + "] " + line
	}
	return line[:min(len(line), width-1)]
}

// setStatus replaces the line that stands below all messages on a terminal.
func (t *terminal) setStatus(line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.drawStatus(line)
}

// drawStatus uses no escape codes, which older Windows consoles print as they are.
func (t *terminal) drawStatus(line string) {
	if line == "" && t.status > 0 {
		_, _ = fmt.Fprintf(t.err, "\r%*s\r", t.status, "")
	} else if line != "" {
		_, _ = fmt.Fprintf(t.err, "\r%-*s", t.status, line)
	}
	t.status = len(line)
}
