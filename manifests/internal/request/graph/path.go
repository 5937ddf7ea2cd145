package graph

import (
	"slices"

	"github.com/blang/semver/v4"
)

// route is the best way on from one release.
type route struct {
	next semver.Version
	// The best has the fewest upgrades with a risk, then the fewest releases to add, then the fewest upgrades.
	risky, added, hops int
}

func (r route) isBetter(than route) bool {
	return slices.Compare([]int{r.risky, r.added, r.hops}, []int{than.risky, than.added, than.hops}) < 0
}

// path returns the releases from one to another, both included, or nil if no upgrades lead there.
// Of equal ways it takes the one through the higher versions.
func (g *graph) path(from, to semver.Version, isChosen func(semver.Version) bool) []semver.Version {
	routes := map[string]route{to.String(): {}}
	reached := []semver.Version{to}
	for _, v := range slices.Backward(g.versions()) {
		if v.GTE(to) || v.LT(from) {
			continue
		}
		if best, found := g.bestRoute(v, reached, routes, isChosen); found {
			routes[v.String()] = best
			reached = append(reached, v)
		}
	}
	if _, found := routes[from.String()]; !found {
		return nil
	}
	path := []semver.Version{from}
	for last := from; last.LT(to); path = append(path, last) {
		last = routes[last.String()].next
	}
	return path
}

// bestRoute looks at the upgrades to the releases from which the way is known, the highest first.
func (g *graph) bestRoute(
	from semver.Version, reached []semver.Version, routes map[string]route, isChosen func(semver.Version) bool,
) (best route, found bool) {
	upgrades := g.edges[from.String()]
	for _, next := range reached {
		risks, exists := upgrades[next.String()]
		if !exists {
			continue
		}
		candidate := routes[next.String()]
		candidate.next = next
		candidate.hops++
		if len(risks) > 0 {
			candidate.risky++
		}
		if !isChosen(next) {
			candidate.added++
		}
		if !found || candidate.isBetter(best) {
			best = candidate
			found = true
		}
	}
	return best, found
}
