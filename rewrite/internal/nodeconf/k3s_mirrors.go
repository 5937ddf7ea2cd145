package nodeconf

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/runtimes"
)

func (p *planner) rancherMirrors(before *runtimes.Rancher) ([]yamlSetting, error) {
	var settings []yamlSetting
	var errs []error
	registryHasEntry := false
	for _, host := range p.sourceHosts() {
		entry, err := p.rancherMirror(host, before)
		if err != nil {
			errs = append(errs, err)
		}
		settings = append(settings, entry...)
		if host.name == p.registryHost {
			registryHasEntry = true
		}
	}
	// Without an entry of its own, the registry's names would be asked for over TLS, or of the "*" mirror.
	if !registryHasEntry {
		others := p.localEndpoints(p.registryHost, before.Mirrors[p.registryHost])
		settings = append(settings, endpointsSetting(p.registryHost, p.registryURL(), others))
	}
	return settings, errors.Join(errs...)
}

// rancherMirror returns the settings that send a host's pulls to the site's registry first, and then where they went
// before.
func (p *planner) rancherMirror(host sourceHost, before *runtimes.Rancher) ([]yamlSetting, error) {
	url := p.registryURL()
	old := before.MirrorOf(host.name)
	others := p.localEndpoints(host.name, old)
	isRegistry := host.name == p.registryHost
	if !isRegistry {
		others = append(others, p.wildcardsInRegistry(host, before)...)
	}
	if !isRegistry && len(others) == 0 {
		settings := []yamlSetting{endpointsSetting(host.name, url, nil)}
		return append(settings, p.rewriteSettings(host, old.Rewrite)...), nil
	}

	// A rewrite holds for all of an entry's endpoints, so with several of them the prefix goes in the URL.
	prefix, misfit := host.commonPrefix()
	if isRegistry && misfit == nil {
		// The registry's own names must keep working.
		others = slices.Insert(others, 0, url)
		return []yamlSetting{endpointsSetting(host.name, url+runtimes.APIPath+prefix, others)}, nil
	}
	if misfit != nil || len(old.Rewrite) > 0 {
		return nil, hint.Errorf(
			"registries.yaml cannot send %s both to %s and to the endpoints that it has, "+
				"since they would share one rewrite", host.name, p.Mapping.Registry(),
		).WithFix("give %s an empty entry, or change the names themselves with 'airgap rewrite'", host.name)
	}
	return []yamlSetting{endpointsSetting(host.name, withAPIPrefix(url, prefix), others)}, nil
}

func endpointsSetting(host, first string, others []string) yamlSetting {
	return yamlKey("mirrors", host, "endpoint").to(append([]string{first}, others...))
}

// localEndpoints returns the endpoints of an entry that are neither the site's registry nor on the internet.
func (p *planner) localEndpoints(sourceHost string, entry runtimes.RancherMirror) []string {
	var local []string
	for _, url := range entry.Endpoint {
		host := runtimes.Endpoint{URL: url}.Host()
		if runtimes.OnInternet(host) {
			p.warnf("the endpoint %s is on the internet, and is no longer used for %s", url, sourceHost)
		} else if host != p.registryHost {
			local = append(local, url)
		}
	}
	return local
}

// wildcardsInRegistry returns the endpoints of "*" that have served a host from other paths of the site's registry.
// It returns none where a rewrite would change those paths.
func (p *planner) wildcardsInRegistry(host sourceHost, before *runtimes.Rancher) []string {
	old := before.MirrorOf(host.name)
	prefix, misfit := host.commonPrefix()
	if misfit != nil || len(old.Rewrite) > 0 {
		return nil
	}
	var kept []string
	for _, url := range old.Endpoint {
		_, endpointHost, apiPath := runtimes.Endpoint{URL: url, OverridePath: true}.Parts()
		hasOtherPath := cmp.Or(apiPath, runtimes.APIPath) != runtimes.APIPath+prefix
		if endpointHost == p.registryHost && hasOtherPath && slices.Contains(before.Mirrors["*"].Endpoint, url) {
			kept = append(kept, url)
		}
	}
	return kept
}

// rewriteSettings returns the settings that turn a host's old rewrites into those that its moves need.
func (p *planner) rewriteSettings(host sourceHost, old map[string]string) []yamlSetting {
	rewrites := rewritesFor(host, old)
	dropsAny := false
	for _, pattern := range slices.Sorted(maps.Keys(old)) {
		if rewrites[pattern] == "" {
			dropsAny = true
		}
		if rewrites[pattern] != old[pattern] {
			p.warn(hint.Format(
				fmt.Sprintf("the rewrite of %s from %s to %s is replaced", host.name, pattern, old[pattern]),
				"load the earlier bundles under the new names too"))
		}
	}
	if dropsAny {
		return []yamlSetting{yamlKey("mirrors", host.name, "rewrite").to(rewrites)}
	}
	// Key by key, the map keeps its comments and its order.
	var settings []yamlSetting
	for _, pattern := range slices.Sorted(maps.Keys(rewrites)) {
		settings = append(settings, yamlKey("mirrors", host.name, "rewrite", pattern).to(rewrites[pattern]))
	}
	return settings
}

// rewritesFor returns the patterns that do a host's moves. They are tried in no fixed order, so no path may match
// two of them: there is either one for all paths, or one for each repository.
func rewritesFor(host sourceHost, old map[string]string) map[string]string {
	rewrites := map[string]string{}
	prefix, misfit := host.commonPrefix()
	if misfit == nil {
		if prefix != "" {
			rewrites["^(.*)$"] = strings.TrimPrefix(prefix, "/") + "/$1"
		}
		return rewrites
	}
	for pattern, replacement := range old {
		if matchesOnePath(pattern) {
			rewrites[pattern] = replacement
		}
	}
	for _, m := range host.moves {
		rewrites["^"+regexp.QuoteMeta(m.from.Path)+"$"] = m.to.Path
	}
	return rewrites
}

func matchesOnePath(pattern string) bool {
	isAnchored := strings.HasPrefix(pattern, "^") && strings.HasSuffix(pattern, "$")
	return isAnchored && !strings.ContainsAny(pattern, "(*+")
}
