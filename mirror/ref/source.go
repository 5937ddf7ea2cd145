package ref

import (
	"slices"
	"strings"
)

// Source returns the image that r is the target of. The path and flat layouts lose the source host, so for
// them the answer comes from known, the sources of earlier trips. It reports false if it cannot tell.
func (m *Mapping) Source(r Ref, known ...Ref) (Ref, bool) {
	if !m.Contains(r) {
		return Ref{}, false
	}
	target := r.Repository()
	candidates := slices.Concat(knownRepositories(known, r.Version()), m.undoLayout(target), m.undoOverrides(target))
	for _, candidate := range candidates {
		if moved, _ := m.Prefix(candidate); moved != target || m.contains(candidate) {
			continue
		}
		if source, ok := r.inRepository(candidate); ok {
			return source, true
		}
	}
	return Ref{}, false
}

// Unwrap returns the name within one that the host layout may have made, whatever its registry and prefix were:
// quay.io/acme/app for reg.site/k8s/quay.io/acme/app.
func (r Ref) Unwrap() (Ref, bool) {
	parts := strings.Split(r.Path, "/")
	for i, part := range parts[:len(parts)-1] {
		if hostInPath.MatchString(part) {
			return r.inRepository(hostFromPath(part) + "/" + strings.Join(parts[i+1:], "/"))
		}
	}
	return Ref{}, false
}

// knownRepositories puts the sources with the given version first: under the path layout, two hosts can share a
// repository.
func knownRepositories(known []Ref, version string) []string {
	var same, others []string
	for _, source := range known {
		if source.Version() == version {
			same = append(same, source.Repository())
		} else {
			others = append(others, source.Repository())
		}
	}
	return append(same, others...)
}

// undoLayout returns the repository that the host layout would send to target, if there is one.
func (m *Mapping) undoLayout(target string) []string {
	rest, ok := below(target, m.registry)
	if !ok || m.layout != LayoutHost {
		return nil
	}
	first, path, hasPath := strings.Cut(strings.TrimPrefix(rest, "/"), "/")
	host := hostFromPath(first)
	if !hasPath || !IsHost(host) {
		return nil
	}
	return []string{host + "/" + path}
}

// undoOverrides returns the repositories that overrides would send to target, the closest fit first.
func (m *Mapping) undoOverrides(target string) []string {
	var sources []string
	for _, rule := range slices.SortedStableFunc(slices.Values(m.overrides), longestTargetFirst) {
		if rest, ok := below(target, rule.to); ok {
			sources = append(sources, rule.from+rest)
		}
	}
	return sources
}
