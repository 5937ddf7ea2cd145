package rewrite

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// These are ten times what a large install has.
const (
	manyFiles  = 50_000
	manyImages = 5_000
	largeFile  = 20 << 20
)

func benchImage(i int) string { return fmt.Sprintf("quay.io/acme/app-%d:1.0", i%manyImages) }

func benchPod(i int) string {
	return fmt.Sprintf(`---
apiVersion: v1
kind: Pod
metadata: {name: app-%d}
spec:
  containers:
  - name: app
    image: %s
    args: [--listen=:8080]
`, i, benchImage(i))
}

func writeBenchFile(b *testing.B, path, content string) {
	b.Helper()
	must(b, os.MkdirAll(filepath.Dir(path), 0o755))
	must(b, os.WriteFile(path, []byte(content), 0o644))
}

// benchmarkDiff measures all that rewrite --diff does: the scan, the edits, the second scan and the diff.
func benchmarkDiff(b *testing.B, folder string, options Options, wantMoves int) {
	options.Mapping = siteMapping(b)
	inputs := manifests.Options{Paths: []string{folder}, Mapping: options.Mapping, Bundles: options.Bundles}
	b.ReportAllocs()
	for b.Loop() {
		scanned, err := manifests.Scan(b.Context(), inputs)
		must(b, err)
		report, err := ApplyInputs(b.Context(), scanned, options, Output{Diff: true})
		must(b, err)
		if len(report.Images) != wantMoves {
			b.Fatalf("%d images moved, want %d", len(report.Images), wantMoves)
		}
	}
}

func BenchmarkRewriteManyFiles(b *testing.B) {
	folder := b.TempDir()
	for i := range manyFiles {
		writeBenchFile(b, filepath.Join(folder, fmt.Sprintf("%d/%d.yaml", i/100, i)), benchPod(i))
	}
	benchmarkDiff(b, folder, Options{}, manyFiles)
}

func BenchmarkRewriteManyImages(b *testing.B) {
	var pods strings.Builder
	bundle := &record.Record{}
	for i := range manyImages {
		pods.WriteString(benchPod(i))
		name, err := ref.Parse(benchImage(i))
		must(b, err)
		digest := fmt.Sprintf("sha256:%064x", i)
		image := record.Image{Need: record.Need{Ref: name}, Digest: digest, SourceDigest: digest}
		bundle.Images = append(bundle.Images, image)
	}
	folder := b.TempDir()
	writeBenchFile(b, filepath.Join(folder, "pods.yaml"), pods.String())
	benchmarkDiff(b, folder, Options{Bundles: record.Set{bundle}, Pin: true}, manyImages)
}

func BenchmarkRewriteLargeFile(b *testing.B) {
	var pods strings.Builder
	count := 0
	for ; pods.Len() < largeFile; count++ {
		pods.WriteString(benchPod(count))
	}
	folder := b.TempDir()
	writeBenchFile(b, filepath.Join(folder, "pods.yaml"), pods.String())
	benchmarkDiff(b, folder, Options{}, count)
}
