package command

import (
	"fmt"
	"sync"
	"time"

	"github.com/airgap-tools/airgap/internal/units"
	"github.com/airgap-tools/airgap/mirror"
)

const (
	redrawEvery = 200 * time.Millisecond
	// logEvery is for a log, where a line should show that a long transfer lives without burying the rest.
	logEvery = 10 * time.Second
	// rateWindow smooths the rate, and forgets an outage soon after it ends.
	rateWindow = 20 * time.Second
	// maxSecondsLeft keeps the estimate for a crawling transfer within what a Duration holds.
	maxSecondsLeft = 1e9
)

// progress shows a bar on a terminal, and a plain line now and then elsewhere, until stop is called.
// It goes by the clock and not by the bytes, so that a stall shows as one. Until bytes move, it shows preparing.
func (t *terminal) progress(preparing, verb string) (report mirror.Progress, stop func()) {
	meter := &transferMeter{preparing: preparing, verb: verb, began: time.Now()}
	interval := logEvery
	show := func(current transferStatus) { t.notef("%s", current.text) }
	if screen, ok := t.screen(); ok && !t.quiet {
		interval = redrawEvery
		show = func(current transferStatus) { t.setStatus(barLine(current, columns(screen))) }
	}
	stopTicker := every(interval, func() { show(meter.status(time.Now())) })
	return meter.report, func() {
		stopTicker()
		t.setStatus("")
	}
}

// every calls tick at each interval. Once stop has returned, it is not called again.
func every(interval time.Duration, tick func()) (stop func()) {
	ticker := time.NewTicker(interval)
	quit := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-ticker.C:
				tick()
			case <-quit:
				return
			}
		}
	})
	return func() {
		ticker.Stop()
		close(quit)
		running.Wait()
	}
}

// transferMeter turns the byte counts of a transfer into words. It is safe for concurrent use.
type transferMeter struct {
	preparing string
	verb      string
	began     time.Time

	mu      sync.Mutex
	done    int64
	total   int64
	samples []sample // oldest first; they span little more than rateWindow
}

type sample struct {
	at   time.Time
	done int64
}

// transferStatus is how a transfer stands. Its total is 0 until bytes move.
type transferStatus struct {
	text        string
	done, total int64
}

// report is a mirror.Progress.
func (m *transferMeter) report(done, total int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done = done
	m.total = total
	if m.samples == nil {
		// The rate counts from here, so that what an earlier run has moved is no part of it.
		m.samples = []sample{{at: time.Now(), done: done}}
	}
}

// status takes a sample, and says how the transfer stands.
func (m *transferMeter) status(now time.Time) transferStatus {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.total == 0 {
		return transferStatus{text: fmt.Sprintf("%s, %s", m.preparing, now.Sub(m.began).Round(time.Second))}
	}
	m.samples = append(m.samples, sample{at: now, done: m.done})
	if now.Sub(m.samples[1].at) > rateWindow {
		m.samples = m.samples[1:]
	}
	rate := m.bytesPerSecond()
	text := fmt.Sprintf("%s %s of %s, %s/s, %s",
		m.verb, units.Bytes(m.done), units.Bytes(m.total), units.Bytes(int64(rate)), timeLeft(m.total-m.done, rate))
	return transferStatus{text: text, done: m.done, total: m.total}
}

// bytesPerSecond is never negative, though the count falls when a damaged blob is fetched again.
func (m *transferMeter) bytesPerSecond() float64 {
	first := m.samples[0]
	last := m.samples[len(m.samples)-1]
	elapsed := max(last.at.Sub(first.at), time.Millisecond)
	return max(float64(last.done-first.done)/elapsed.Seconds(), 0)
}

func timeLeft(bytesLeft int64, bytesPerSecond float64) string {
	if bytesLeft == 0 {
		return "finishing"
	}
	if bytesPerSecond < 1 {
		return "waiting"
	}
	seconds := min(float64(bytesLeft)/bytesPerSecond, maxSecondsLeft)
	roundedUp := time.Duration(seconds+1) * time.Second
	return roundedUp.String() + " left"
}
