//go:build linux

// Command bench measures the figures in docs/performance.md, against Debian's docker-registry and beside
// `oc image mirror`. `make bench` runs it in a network namespace that has only a loopback interface.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

var (
	airgap = flag.String("airgap", "bin/airgap", "the binary to measure")
	runs   = flag.Int("runs", 3, "runs of each measurement; the median counts")
	only   = flag.String("only", "transfer,resume,signatures,scale,serve,large,gitops", "the parts to run")
	withOC = flag.Bool("oc", true, "measure oc too, once")
)

var parts = map[string]func(){
	"transfer":   measureTransfer,
	"resume":     measureResume,
	"signatures": measureSignatures,
	"scale":      measureScale,
	"serve":      measureServe,
	"gitops":     measureGitOps,
	"large":      measureLargeBlob,
}

func main() {
	flag.Parse()
	*airgap = must(filepath.Abs(*airgap))
	scratch := must(os.MkdirTemp("", "airgap-bench"))
	// A failure panics, so that this runs and the servers are stopped.
	defer os.RemoveAll(scratch)
	check(os.Chdir(scratch))
	// The registries keep their data in memory, so that the disk is the bundle's alone.
	check(os.Setenv("TMPDIR", "/dev/shm"))
	for name := range strings.SplitSeq(*only, ",") {
		measure, ok := parts[name]
		if !ok {
			log.Panicf("no part is called %q", name)
		}
		fmt.Printf("\n%s\n", name)
		measure()
	}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
