//go:build linux

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

const kibPerMiB = 1024

// usage is what one run of a command took.
type usage struct {
	wall     time.Duration
	cpu      time.Duration
	peakMiB  int64
	requests int64 // counted only on a far link
}

func (u usage) String() string {
	text := fmt.Sprintf("%6.2f s  %5.2f s CPU  %4d MiB", u.wall.Seconds(), u.cpu.Seconds(), u.peakMiB)
	if u.requests > 0 {
		text += fmt.Sprintf("  %5d requests", u.requests)
	}
	return text
}

func cpuTime(process *os.ProcessState) time.Duration {
	return process.UserTime() + process.SystemTime()
}

// environment names the binary, and keeps the user's own logins and settings from it.
func environment() []string {
	return append(os.Environ(), "AIRGAP="+*airgap, "HOME="+must(os.Getwd()))
}

// run runs a shell command, in which $AIRGAP is the binary. GNU time reads the memory, since a child of this
// large process would start with its peak.
func run(format string, args ...any) usage {
	const peakFile = "usage"
	script := fmt.Sprintf(format, args...)
	var output bytes.Buffer
	cmd := exec.Command("time", "-o", peakFile, "-f", "%M", "sh", "-ec", script)
	cmd.Env = environment()
	cmd.Stdout = &output
	cmd.Stderr = &output

	start := time.Now()
	if err := cmd.Run(); err != nil {
		log.Panicf("%s: %v\n%s", script, err, &output)
	}
	wall := time.Since(start)

	peak := strings.TrimSpace(string(must(os.ReadFile(peakFile))))
	peakKiB := must(strconv.ParseInt(peak, 10, 64))
	return usage{wall: wall, cpu: cpuTime(cmd.ProcessState), peakMiB: peakKiB / kibPerMiB}
}

// table gathers the runs of named measurements.
type table struct {
	names   []string
	samples map[string][]usage
}

func newTable() *table {
	return &table{samples: map[string][]usage{}}
}

func (t *table) add(name string, sample usage) {
	if t.samples[name] == nil {
		t.names = append(t.names, name)
	}
	t.samples[name] = append(t.samples[name], sample)
}

// print gives the run with the median time, and the peak memory of all runs.
func (t *table) print(label string) {
	for _, name := range t.names {
		samples := t.samples[name]
		slices.SortFunc(samples, func(a, b usage) int { return cmp.Compare(a.wall, b.wall) })
		median := samples[len(samples)/2]
		for _, sample := range samples {
			median.peakMiB = max(median.peakMiB, sample.peakMiB)
		}
		fmt.Printf("  %-14s %-22s %s\n", label, name, median)
	}
}
