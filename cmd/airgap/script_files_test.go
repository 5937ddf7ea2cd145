package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func writeFile(ts *testscript.TestScript, name, content string) {
	ts.Check(os.WriteFile(ts.MkAbs(name), []byte(content), 0o644))
}

// record FILE [RUNTIME=]NAME[,PLATFORM...]... writes what `inspect --json` would print of a bundle of those images.
// An image with a RUNTIME is its pause image.
func writeRecord(ts *testscript.TestScript, _ bool, args []string) {
	bundle := record.Record{Format: record.Format}
	for _, spec := range args[1:] {
		bundle.Images = append(bundle.Images, recordedImage(ts, spec))
	}
	data, err := json.Marshal(bundle)
	ts.Check(err)
	writeFile(ts, args[0], string(data))
}

func recordedImage(ts *testscript.TestScript, spec string) record.Image {
	image := record.Image{Digest: "sha256:" + strings.Repeat("0", 64)}
	if runtime, rest, isPause := strings.Cut(spec, "="); isPause {
		image.Roles = []record.Role{{Kind: record.RolePause, Runtime: runtime}}
		spec = rest
	}
	parts := strings.Split(spec, ",")
	name, err := ref.Parse(parts[0])
	ts.Check(err)
	image.Ref = name
	image.Spellings = []string{parts[0]}
	for _, part := range parts[1:] {
		platform, err := record.ParsePlatform(part)
		ts.Check(err)
		image.Platforms = append(image.Platforms, platform)
	}
	return image
}

// expand FILE... replaces the variables in files.
func expandVariables(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		writeFile(ts, name, os.Expand(ts.ReadFile(name), ts.Getenv))
	}
}

// replace FILE OLD NEW edits a file as a user would between two trips.
func replaceText(ts *testscript.TestScript, _ bool, args []string) {
	content := ts.ReadFile(args[0])
	if !strings.Contains(content, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	writeFile(ts, args[0], strings.ReplaceAll(content, args[1], args[2]))
}

// shorten FILE cuts off a file's second half.
func cutInHalf(ts *testscript.TestScript, _ bool, args []string) {
	size := len(ts.ReadFile(args[0]))
	ts.Check(os.Truncate(ts.MkAbs(args[0]), int64(size/2)))
}

// spoil FILE changes a byte in a bundle's last layer.
func damageLastLayer(ts *testscript.TestScript, _ bool, args []string) {
	const gzipHeader = "\x1f\x8b\x08"
	content := ts.ReadFile(args[0])
	damaged := []byte(content)
	damaged[strings.LastIndex(content, gzipHeader)]++
	writeFile(ts, args[0], string(damaged))
}

// mode FILE OCTAL checks a file's permissions.
func wantMode(ts *testscript.TestScript, _ bool, args []string) {
	info, err := os.Stat(ts.MkAbs(args[0]))
	ts.Check(err)
	if got := fmt.Sprintf("%o", info.Mode().Perm()); got != args[1] {
		ts.Fatalf("%s has mode %s", args[0], got)
	}
}
