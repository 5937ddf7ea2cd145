package runtimes

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/airgap-tools/airgap/internal/version"
)

// Default is a built-in pause image and the releases that are known to have it.
type Default struct {
	Image       string
	First, Last version.Version
}

//go:embed pause.tsv
var pauseTable string

// defaultsByRuntime returns the rows of pause.tsv, oldest first.
var defaultsByRuntime = sync.OnceValue(func() map[string][]Default {
	table := map[string][]Default{}
	for line := range strings.Lines(pauseTable) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		columns := strings.Fields(line) // runtime, first release, last release, image
		runtime := columns[0]
		first, _ := version.Parse(columns[1])
		last, _ := version.Parse(columns[2])
		table[runtime] = append(table[runtime], Default{Image: columns[3], First: first, Last: last})
	}
	return table
})

// DefaultPause returns the built-in pause images that a runtime of this version may have, oldest first.
// There are several where a partial version spans a change, and none for a version older than the table.
// For a version past the table's last minor release it returns the latest image, and newer is true.
func DefaultPause(runtime string, release version.Version) (found []Default, newer bool) {
	rows := defaultsByRuntime()[runtime]
	if len(rows) == 0 {
		return nil, false
	}
	for i, row := range rows {
		superseded := i+1 < len(rows) && release.AtLeast(rows[i+1].First...)
		if !superseded && !release.Before(row.First...) {
			found = append(found, row)
		}
	}
	newest := rows[len(rows)-1].Last
	return found, release.AtLeast(newest[0], newest[1]+1)
}

// newestConfigVersion is the highest version of config.toml that is known.
const newestConfigVersion = 4

// firstContainerd is the first release that reads each version of config.toml.
var firstContainerd = map[int]version.Version{
	1:                   {1, 0, 0},
	2:                   {1, 3, 0},
	3:                   {2, 0, 0},
	newestConfigVersion: {2, 3, 0},
}

// ContainerdDefaults returns the built-in pause images of every containerd that reads this version of
// config.toml, oldest first. containerd 2 converts older files, so none of them rules out a new release.
func ContainerdDefaults(configVersion int) []Default {
	first := firstContainerd[min(configVersion, newestConfigVersion)]
	var found []Default
	for _, row := range defaultsByRuntime()[Containerd] {
		if !row.Last.Before(first...) {
			found = append(found, row)
		}
	}
	return found
}
