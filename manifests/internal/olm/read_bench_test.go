//go:build unix

package olm

import (
	"archive/tar"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/metrics"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/internal/layer"
	"github.com/airgap-tools/airgap/internal/local"
	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/registrytest"
)

// The large catalog has 5,100 bundles of 200 kB each.
const (
	largePackages   = 150
	largeVersions   = 34
	largeObjectSize = 100 << 10
	largeFields     = 560
	chosenPackages  = 10
)

// BenchmarkLargeCatalog compares choosing ten packages with merely unpacking the layer, in processor time.
func BenchmarkLargeCatalog(b *testing.B) {
	layout, root, size := writeLargeCatalog(b)
	unpacking := processorTime(b, func() { unpack(b, layout, root) })
	var choosing time.Duration
	for b.Loop() {
		choosing = processorTime(b, func() { chooseTen(b, layout, root) })
	}
	// The runtime never unmaps memory, so this is the most that it has held, the generator's share included.
	held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	metrics.Read(held)
	b.ReportMetric(float64(size)/1e6, "catalog-MB")
	b.ReportMetric(float64(held[0].Value.Uint64())/1e6, "peak-MB")
	b.ReportMetric(unpacking.Seconds(), "unpack-cpu-s")
	b.ReportMetric(choosing.Seconds(), "choose-cpu-s")
}

func processorTime(b *testing.B, work func()) time.Duration {
	used := func() time.Duration {
		var usage syscall.Rusage
		check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	work()
	return used() - before
}

func chooseTen(b *testing.B, layout local.Layout, root *oci.Manifest) {
	spool, err := os.CreateTemp(b.TempDir(), "")
	check(b, err)
	defer spool.Close()
	catalog, err := Read(b.Context(), layout, root, spool)
	check(b, err)
	choice := NewChoice(catalog)
	for i := range chosenPackages {
		check(b, choice.Take(Want{Package: fmt.Sprint("operator-", i)}))
	}
	choice.FollowDependencies(nil)
	choice.Join()
	_, err = choice.Recipe()
	check(b, err)
	if got := len(choice.Bundles()); got != chosenPackages+1 {
		b.Fatalf("%d bundles are chosen", got)
	}
}

func unpack(b *testing.B, layout local.Layout, root *oci.Manifest) {
	folder := b.TempDir()
	check(b, layer.Walk(b.Context(), layout, root, "/", func(_ *tar.Header, content io.Reader) error {
		file, err := os.CreateTemp(folder, "")
		check(b, err)
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Close())
	}))
}

func writeLargeCatalog(b *testing.B) (layout local.Layout, root *oci.Manifest, size int64) {
	folder := b.TempDir()
	file, err := os.CreateTemp(folder, "")
	check(b, err)
	digester := digest.SHA256.Digester()
	zipped := gzip.NewWriter(io.MultiWriter(file, digester.Hash()))
	archive := tar.NewWriter(zipped)
	for i := range largePackages {
		name := fmt.Sprint("operator-", i)
		content := largePackage(name)
		size += int64(len(content))
		check(b, archive.WriteHeader(&tar.Header{Name: "configs/" + name + "/catalog.json", Size: int64(len(content))}))
		_, err := io.WriteString(archive, content)
		check(b, err)
	}
	check(b, errors.Join(archive.Close(), zipped.Close()))
	info, err := file.Stat()
	check(b, errors.Join(err, file.Close()))

	repository, empty := imageOf(b)
	root, err = oci.NewArtifact(*empty.Config, v1.Descriptor{Digest: digester.Digest(), Size: info.Size()})
	check(b, errors.Join(err, repository.WriteLayout(folder)))
	check(b, os.Rename(file.Name(), filepath.Join(folder, "blobs", "sha256", digester.Digest().Encoded())))
	return local.Layout(folder), root, size
}

// largePackage has both kinds of bulk that real bundles have: manifests in base64, and metadata of many small values.
// Its bundles are much alike, as they are there.
func largePackage(name string) string {
	var description string
	for i := range largeVersions {
		description += fmt.Sprintf("%s stable 1.%d.0 replaces=1.%d.0 needs=operator-99:>=1.0.0\n", name, i, i-1)
	}
	words := strings.Fields("the operator manages a cluster of storage nodes with replicas and backups for each tenant")
	random := rand.New(rand.NewPCG(1, 2))
	prose := func(length int) string {
		var text strings.Builder
		for text.Len() < length {
			text.WriteString(words[random.IntN(len(words))] + " ")
		}
		return text.String()
	}
	var fields []map[string]any
	for range largeFields {
		fields = append(fields, map[string]any{"path": prose(15), "description": prose(60), "x-descriptors": words[:2]})
	}
	metadata, _ := json.MarshalIndent(fields, "", "    ")
	object := base64.StdEncoding.EncodeToString([]byte(prose(largeObjectSize * 3 / 4)))
	bulk := fmt.Sprintf(`"properties": [{"type": "olm.csv.metadata", "value": {"fields": %s}},
		{"type": "olm.bundle.object", "value": {"data": %q}},`, metadata, object)
	small := registrytest.CatalogFiles(description)["configs/"+name+"/catalog.json"]
	return strings.ReplaceAll(small, `"properties": [`, bulk)
}
