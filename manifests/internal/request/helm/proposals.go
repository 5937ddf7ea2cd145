package helm

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// leaf is a string or null among the values.
type leaf struct {
	path     []any
	key      string // the last key on the path, in lower case
	value    string
	siblings map[string]any
}

func (l leaf) set(value string) setting { return setting{l.path, value} }

func leavesOf(tree any, at []any, siblings map[string]any) []leaf {
	var leaves []leaf
	switch tree := tree.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			next := append(slices.Clone(at), key)
			// A subchart's globals are set from the top.
			if key == "global" && len(mapKeys(at)) == len(at) {
				next = []any{key}
			}
			leaves = append(leaves, leavesOf(tree[key], next, tree)...)
		}
	case []any:
		for i, item := range tree {
			leaves = append(leaves, leavesOf(item, append(slices.Clone(at), i), nil)...)
		}
	case string, nil:
		l := leaf{path: at, siblings: siblings}
		l.value, _ = tree.(string)
		for _, step := range at {
			if key, ok := step.(string); ok {
				l.key = strings.ToLower(key)
			}
		}
		leaves = append(leaves, l)
	}
	return leaves
}

// ranked returns the leaves with those first that stand beside a part of the name, or under a key like it.
func (s *solver) ranked(repository string) []leaf {
	base := strings.ReplaceAll(path.Base(repository), "-", "")
	rank := func(l leaf) int {
		rank := 0
		for _, sibling := range l.siblings {
			if value, _ := sibling.(string); value != "" && strings.HasSuffix("/"+repository, "/"+value) {
				rank = 4
			}
		}
		for _, step := range l.path {
			if key, _ := step.(string); len(key) > 2 && strings.Contains(base, strings.ReplaceAll(strings.ToLower(key), "-", "")) {
				rank |= 2
			} else if strings.Contains(strings.ToLower(key), "image") {
				rank |= 1
			}
		}
		return rank
	}
	byRank := make([][]leaf, 8)
	for _, l := range s.leaves {
		at := len(byRank) - 1 - rank(l)
		byRank[at] = append(byRank[at], l)
	}
	return slices.Concat(byRank...)
}

var (
	registryKey = regexp.MustCompile(`registry|hub$|prefix$`)
	imageKey    = regexp.MustCompile(`(?:image|repository|repo|imagename|imageoverride|^override)$`)
)

// repositoryProposals returns the settings that may move finding i, likeliest first.
func (s *solver) repositoryProposals(i int) [][]setting {
	spelling, to := s.now[i].Spelling, s.want[i].To
	from, target := spelling[:source.RepositoryEnd(spelling)], to.Repository()
	if s.now[i].Ref.Repository() == target {
		return nil
	}
	within := regexp.MustCompile(`(^|[^\w./:-]|://)` + regexp.QuoteMeta(from) + `($|[^\w./-])`)
	var named, prefixes, texts, absent, empty [][]setting
	for _, l := range s.ranked(from) {
		head := strings.TrimSuffix(l.value, "/")
		// Beside the version from which an operator derives an image, the override is often only commented out.
		if _, present := l.siblings["image"]; l.key == "version" && l.value == to.Tag && l.siblings != nil && !present {
			absent = append(absent, []setting{{append(slices.Clone(l.path[:len(l.path)-1]), "image"), target + spelling[len(from):]}})
		}
		switch {
		case l.value == "" && registryKey.MatchString(l.key):
			for rest, more := from, true; more; _, rest, more = strings.Cut(rest, "/") {
				if prefix, ok := strings.CutSuffix(target, "/"+rest); ok {
					empty = append(empty, []setting{l.set(prefix)})
				}
			}
		case l.value == "" && imageKey.MatchString(l.key):
			empty = append(empty, []setting{l.set(target)}, []setting{l.set(target + spelling[len(from):])})
		case l.value == "":
		case l.value[:source.RepositoryEnd(l.value)] == from:
			// A word such as "nginx" may be the image's name, and also a label or a user.
			if strings.ContainsAny(l.value, "/:") || imageKey.MatchString(l.key) || slices.ContainsFunc(l.path, mentionsImage) {
				named = append(named, []setting{l.set(target + l.value[len(from):])})
			}
		case strings.HasPrefix(from, head+"/"):
			prefixes = append(prefixes, prefixProposal(l, from[len(head):], target))
		case strings.HasSuffix(from, "/"+l.value) && imageKey.MatchString(l.key):
			empty = append(empty, []setting{l.set(target)})
		case strings.Contains(l.value, spelling) && within.MatchString(l.value):
			texts = append(texts, []setting{l.set(within.ReplaceAllString(l.value, "${1}"+target+"${2}"))})
		}
	}
	return slices.Concat(named, prefixes[:min(len(prefixes), maxTries/3)], texts, absent, empty)
}

func mentionsImage(step any) bool {
	key, _ := step.(string)
	return strings.Contains(strings.ToLower(key), "image")
}

// prefixProposal moves a value such as image.registry, which rest follows.
func prefixProposal(l leaf, rest, target string) []setting {
	prefix, ok := strings.CutSuffix(target, rest)
	if !ok {
		prefix = path.Dir(target) // the repairs then change what follows
	}
	if strings.HasSuffix(l.value, "/") {
		prefix += "/"
	}
	return []setting{l.set(prefix)}
}

// repairs mends the names that a shared registry has made wrong, by changing the value that follows it:
// under R/docker.io, "nginx" must become "library/nginx".
func (s *solver) repairs(now []*source.Finding) []setting {
	var repairs []setting
	for i, f := range now {
		if s.want[i] == nil || !isWrong(f.Ref, s.want[i]) {
			continue
		}
		wrong := f.Ref.Repository()
		for _, l := range s.ranked(wrong) {
			name := l.value[:source.RepositoryEnd(l.value)]
			head, ends := strings.CutSuffix(wrong, "/"+name)
			if rest, ok := strings.CutPrefix(s.want[i].To.Repository(), head+"/"); ends && ok && (imageKey.MatchString(l.key) || slices.ContainsFunc(l.path, mentionsImage)) {
				repairs = append(repairs, l.set(rest+l.value[len(name):]))
				break
			}
		}
	}
	return repairs
}

// digestProposals returns the settings that may pin finding i, once its repository has moved.
func (s *solver) digestProposals(i int) [][]setting {
	now, to := s.now[i].Ref, s.want[i].To
	if now.Repository() != to.Repository() || now.Digest == to.Digest {
		return nil
	}
	var proposals [][]setting
	for _, l := range s.ranked(now.Repository()) {
		switch {
		case now.Digest != "" && strings.Contains(l.value, now.Digest):
			proposals = append(proposals, []setting{l.set(strings.ReplaceAll(l.value, now.Digest, to.Digest))})
		case l.value == s.now[i].Spelling:
			proposals = append(proposals, []setting{l.set(to.String())})
		case l.value == "" && strings.HasSuffix(l.key, "digest"):
			proposals = append(proposals, []setting{l.set(to.Digest)})
		case l.value == "" && l.key == "sha":
			proposals = append(proposals, []setting{l.set(strings.TrimPrefix(to.Digest, "sha256:"))})
		case strings.HasSuffix(l.key, "tag") && (l.value == "" || l.value == now.Tag):
			proposals = append(proposals, []setting{l.set(now.Tag + "@" + to.Digest)})
		}
	}
	return proposals
}
