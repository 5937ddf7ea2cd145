package pause

import (
	"slices"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/version"
)

// knownVersions returns the versions of a runtime that flags and Node objects give, oldest first.
func (n *nodes) knownVersions(name string) []version.Version {
	var versions []version.Version
	for _, runtime := range n.runtimes {
		if runtime.name == name && runtime.version != nil {
			versions = append(versions, runtime.version)
		}
	}
	return sortedOnce(versions)
}

// guessVersions goes by the version of Kubernetes, and by that of containerd's config.toml.
func (n *nodes) guessVersions(runtime string, configVersion int) []version.Version {
	var versions []version.Version
	for _, cluster := range n.env.SoFar.Clusters {
		kubernetes, err := version.Parse(cluster.Version)
		if err != nil {
			continue
		}
		switch runtime {
		case runtimes.CRIO:
			versions = append(versions, minorOf(kubernetes))
		case runtimes.Containerd:
			versions = append(versions, guessContainerd(kubernetes, configVersion))
		}
	}
	// 1.7 is the last release that writes version 2.
	if len(versions) == 0 && runtime == runtimes.Containerd && configVersion == 2 {
		return []version.Version{{1, 7}}
	}
	return sortedOnce(versions)
}

// contemporaries pair Kubernetes releases with the containerd that was current when they came out, newest first.
var contemporaries = []struct{ kubernetes, containerd version.Version }{
	{version.Version{1, 36}, version.Version{2, 3}},
	{version.Version{1, 34}, version.Version{2, 2}},
	{version.Version{1, 32}, version.Version{2, 0}},
	{version.Version{1, 27}, version.Version{1, 7}},
	{version.Version{1, 24}, version.Version{1, 6}},
	{version.Version{1, 22}, version.Version{1, 5}},
	{version.Version{1, 19}, version.Version{1, 4}},
	{version.Version{0, 0}, version.Version{1, 3}},
}

func guessContainerd(kubernetes version.Version, configVersion int) version.Version {
	// The config's own version may prove a later release than that of the time.
	oldestPossible := minorOf(runtimes.ContainerdDefaults(configVersion)[0].First)
	for _, pair := range contemporaries {
		if kubernetes.AtLeast(pair.kubernetes...) && pair.containerd.AtLeast(oldestPossible...) {
			return pair.containerd
		}
	}
	return oldestPossible
}

func minorOf(v version.Version) version.Version { return v[:2] }

func sortedOnce(versions []version.Version) []version.Version {
	slices.SortFunc(versions, slices.Compare)
	return slices.CompactFunc(versions, slices.Equal)
}
