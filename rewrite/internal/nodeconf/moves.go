package nodeconf

import (
	"maps"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// move is a source repository and its name in the site's registry. Neither has a tag or a digest.
type move struct{ from, to ref.Ref }

// sourceHost is a host with bundled repositories that need a rule.
type sourceHost struct {
	name  string
	moves []move
}

// sourceHosts returns the hosts that need rules, in order of name.
func (p *planner) sourceHosts() []sourceHost {
	byHost := map[string][]move{}
	seen := map[move]bool{}
	for _, source := range p.Bundles.Refs() {
		target, _ := p.Mapping.Target(source) // New has checked that each has one
		m := move{from: repositoryOf(source), to: repositoryOf(target)}
		if m.from != m.to && !seen[m] {
			seen[m] = true
			byHost[source.Host] = append(byHost[source.Host], m)
		}
	}
	var hosts []sourceHost
	for _, name := range slices.Sorted(maps.Keys(byHost)) {
		hosts = append(hosts, sourceHost{name: name, moves: byHost[name]})
	}
	return hosts
}

func repositoryOf(image ref.Ref) ref.Ref { return ref.Ref{Host: image.Host, Path: image.Path} }

// commonPrefix returns the path, "" or "/A/B", that put before each of the host's repositories gives its
// name in the site's registry. Failing that it returns a move that does not fit.
func (h sourceHost) commonPrefix() (prefix string, misfit *move) {
	prefix, _ = h.moves[0].prefix()
	for _, m := range h.moves {
		if own, ok := m.prefix(); !ok || own != prefix {
			return "", &m
		}
	}
	return prefix, nil
}

// prefix returns what the move puts before the repository's path, and whether that is all that it does.
func (m move) prefix() (string, bool) {
	return strings.CutSuffix("/"+m.to.Path, "/"+m.from.Path)
}
