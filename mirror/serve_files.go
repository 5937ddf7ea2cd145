package mirror

import (
	"path"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/airgap-tools/airgap/mirror/internal/server"
	"github.com/airgap-tools/airgap/mirror/internal/store"
	"github.com/airgap-tools/airgap/mirror/record"
)

// servedFiles returns the downloads and the charts by their paths. A file from this host has none, since it may be
// anything of the user's.
func servedFiles(bundles store.Set) map[string]server.File {
	files := map[string]server.File{}
	add := func(at string, file record.File) {
		blob := v1.Descriptor{Digest: digest.Digest(file.Digest), Size: file.Size}
		if repository := bundles.Holding(blob.Digest); repository != nil && at != "" {
			files[at] = server.File{Blob: blob, Repository: repository}
		}
	}
	for _, rec := range bundles.Records() {
		for _, file := range rec.Files {
			add(file.ServedAt(), file)
		}
	}
	for _, file := range record.ChartFiles(bundles.Records().Charts()) {
		add("/"+file.Name, file)
	}
	return files
}

// chartIndex is the index.yaml of a Helm repository.
type chartIndex struct {
	APIVersion string                  `json:"apiVersion"`
	Entries    map[string][]chartEntry `json:"entries"`
}

type chartEntry struct {
	Name    string   `json:"name"`
	Version string   `json:"version"`
	Digest  string   `json:"digest"`
	URLs    []string `json:"urls"`
}

// newChartIndex lists the chart that has the short name, where several have one name and version.
func newChartIndex(charts []record.Chart, files map[string]server.File) chartIndex {
	index := chartIndex{APIVersion: "v1", Entries: map[string][]chartEntry{}}
	for _, chart := range charts {
		name := chart.File().Name
		blob := files["/"+name].Blob.Digest
		isListed := func(entry chartEntry) bool { return entry.Version == chart.Version }
		if blob.String() != chart.Digest || slices.ContainsFunc(index.Entries[chart.Name], isListed) {
			continue
		}
		index.Entries[chart.Name] = append(index.Entries[chart.Name], chartEntry{
			Name:    chart.Name,
			Version: chart.Version,
			Digest:  blob.Encoded(),
			URLs:    []string{path.Base(name)},
		})
	}
	return index
}
