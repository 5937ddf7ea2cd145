// Package runtimes knows what a container runtime does with its configuration files: which it reads,
// which setting wins, and where a new value must go to take effect.
package runtimes

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/airgap-tools/airgap/internal/version"
)

// The runtimes, named as the roles in a bundle's record name them.
const (
	CRIO       = "crio"
	Containerd = "containerd"
	CRIDockerd = "cri-dockerd"
	Kubelet    = "kubelet" // with Docker, through the shim that it had until 1.23
)

// Name returns the runtime that people, or a Node's containerRuntimeVersion, call name; or "".
func Name(name string) string {
	switch name = strings.ToLower(name); name {
	case CRIO, "cri-o":
		return CRIO
	case Containerd, CRIDockerd, Kubelet:
		return name
	}
	return ""
}

// Default is a built-in pause image and the releases that are known to have it.
type Default struct {
	Image       string
	First, Last version.Version
}

//go:embed pause.tsv
var pauseTable string

var defaults = sync.OnceValue(func() map[string][]Default {
	table := map[string][]Default{}
	for line := range strings.Lines(pauseTable) {
		if fields := strings.Fields(line); fields[0] != "#" {
			first, _ := version.Parse(fields[1])
			last, _ := version.Parse(fields[2])
			table[fields[0]] = append(table[fields[0]], Default{fields[3], first, last})
		}
	}
	return table
})

// DefaultPause returns the built-in pause images that a runtime of this version may have, oldest first.
// There are several where a partial version spans a change, and none for a version older than the table.
// For a version past the table's last minor release it returns the latest image, and newer is true.
func DefaultPause(runtime string, v version.Version) (found []Default, newer bool) {
	table := defaults()[runtime]
	for i, d := range table {
		if !v.Before(d.First...) && (i+1 == len(table) || !v.AtLeast(table[i+1].First...)) {
			found = append(found, d)
			newer = i+1 == len(table) && v.AtLeast(d.Last[0], d.Last[1]+1)
		}
	}
	return found, newer
}

// firstContainerd is the first release that reads each version of config.toml.
var firstContainerd = map[int]version.Version{1: {1, 0, 0}, 2: {1, 3, 0}, 3: {2, 0, 0}, 4: {2, 3, 0}}

// ContainerdDefaults returns the built-in pause images of every containerd that reads this version of
// config.toml, oldest first. containerd 2 converts older files, so none of them rules out a new release.
func ContainerdDefaults(configVersion int) []Default {
	first := firstContainerd[min(configVersion, len(firstContainerd))]
	return slices.DeleteFunc(slices.Clone(defaults()[Containerd]), func(d Default) bool { return d.Last.Before(first...) })
}
