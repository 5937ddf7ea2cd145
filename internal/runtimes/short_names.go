package runtimes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// DockerHub is the registry that most people mean by a short name.
const DockerHub = "docker.io"

// ShortName returns a reference without its tag and digest, and whether it names no registry.
func ShortName(name string) (short string, isShort bool) {
	first, _, hasSlash := strings.Cut(name, "/")
	if hasSlash && ref.IsHost(first) {
		return "", false
	}
	return beforeAny(name, ":@"), true
}

// LacksAliases reports whether the node's CRI-O is known to resolve short names by the search list alone.
func (n Node) LacksAliases() bool { return n.Release.Before(1, 21) }

// Qualify returns the image that the node's CRI-O takes a name to mean. It fails for a short name with no one meaning.
func (n Node) Qualify(config *Config, registries *Registries, name string) (ref.Ref, error) {
	short, isShort := ShortName(name)
	if !isShort {
		return ref.Parse(name)
	}
	alias := registries.Aliases[short]
	if alias != "" && n.followsAlias(alias, registries.Search) {
		tagAndDigest := name[len(short):]
		return ref.Parse(alias + tagAndDigest)
	}
	if !n.searchIsUnambiguous(config, registries.Search) {
		return ref.Ref{}, fmt.Errorf(
			"%q names no registry, and has no alias that CRI-O reads and %d registries to search",
			name, len(registries.Search))
	}
	return ref.Parse(registries.Search[0] + "/" + name)
}

// QualifyPause is Qualify for the pause image. From 1.29 on, CRI-O takes a short one for Docker Hub's.
func (n Node) QualifyPause(config *Config, registries *Registries, name string) (ref.Ref, error) {
	if n.Release.Before(1, 29) {
		return n.Qualify(config, registries, name)
	}
	return ref.Parse(name)
}

// followsAlias reports whether CRI-O reads an alias, or else gets to the same image through its search list.
func (n Node) followsAlias(alias string, search []string) bool {
	if !n.LacksAliases() {
		return true
	}
	// It tries each registry in turn, which is harmless as long as they are the site's own.
	firstPublic := slices.IndexFunc(search, OnInternet)
	reachesHub := firstPublic >= 0 && search[firstPublic] == DockerHub
	return reachesHub && strings.HasPrefix(alias, DockerHub+"/")
}

// searchIsUnambiguous reports whether a short name can be taken to mean the first registry of the search list.
func (n Node) searchIsUnambiguous(config *Config, search []string) bool {
	if len(search) == 1 {
		return true
	}
	mode := config.CRIOSetting("short_name_mode")
	triesEachInTurn := n.Release.Before(1, 34) || mode != nil && mode.Value == "disabled"
	if len(search) == 0 || !triesEachInTurn {
		return false
	}
	return search[0] == DockerHub || !OnInternet(search[0])
}
