package helm

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// The signs that a leaf has to do with an image. Each outweighs all those before it.
const (
	underImageKey = 1 << iota
	underKeyLikeName
	besidePartOfName
	ranks
)

// ranked returns the leaves, with those first that are likeliest to set the image of a repository.
func (s *solver) ranked(repository string) []leaf {
	byRank := make([][]leaf, ranks)
	for _, l := range s.leaves {
		rank := l.rankFor(repository)
		byRank[rank] = append(byRank[rank], l)
	}
	slices.Reverse(byRank)
	return slices.Concat(byRank...)
}

func (l leaf) rankFor(repository string) int {
	rank := 0
	for _, sibling := range l.siblings {
		if value, _ := sibling.(string); value != "" && strings.HasSuffix("/"+repository, "/"+value) {
			rank |= besidePartOfName
		}
	}
	for _, key := range l.keys {
		if resembles(key, path.Base(repository)) {
			rank |= underKeyLikeName
		} else if strings.Contains(key, "image") {
			rank |= underImageKey
		}
	}
	return rank
}

// resembles reports whether a key, such as "nodeexporter", is part of an image's name, such as "node-exporter".
func resembles(key, name string) bool {
	const shortest = 3 // a shorter key is part of too many names
	withoutDashes := func(s string) string { return strings.ReplaceAll(s, "-", "") }
	return len(key) >= shortest && strings.Contains(withoutDashes(name), withoutDashes(key))
}

var (
	registryKey = regexp.MustCompile(`registry|hub$|prefix$`)
	imageKey    = regexp.MustCompile(`(?:image|repository|repo|imagename|imageoverride|^override)$`)
)

func (l leaf) hasRegistryKey() bool { return registryKey.MatchString(l.key()) }

func (l leaf) hasImageKey() bool { return imageKey.MatchString(l.key()) }

// isAboutImage reports whether any key on the leaf's path says that it belongs to an image.
func (l leaf) isAboutImage() bool {
	mentionsImage := func(key string) bool { return strings.Contains(key, "image") }
	return l.hasImageKey() || slices.ContainsFunc(l.keys, mentionsImage)
}
