package nodeconf

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// configureRancher configures k3s or RKE2.
func (p *planner) configureRancher(distribution string) error {
	before, err := p.node.Rancher(distribution)
	if err != nil {
		return err
	}
	if err := p.choosePause(runtimes.K3s, before.Pause); err != nil {
		return err
	}
	folder := runtimes.RancherFolder(distribution)
	if err := p.writeRancherRegistries(before, folder); err != nil {
		return err
	}

	options := []yamlSetting{yamlKey("disable-default-registry-endpoint").to(true)}
	if p.hasPause() {
		options = append(options, yamlKey("pause-image").to(p.pause.String()))
	}
	dropIns := folder + "/config.yaml.d"
	names, _ := p.node.List(dropIns)
	file, err := p.editYAML(dropIns+"/"+lastDropInName(names, "-airgap.yaml"), options)
	if err != nil {
		return err
	}
	p.files.put(file)
	return nil
}

// writeRancherRegistries plans registries.yaml, and the CA's file in folder.
func (p *planner) writeRancherRegistries(before *runtimes.Rancher, folder string) error {
	settings, err := p.rancherMirrors(before)
	if err != nil {
		return err
	}
	if p.CA != "" {
		name := folder + "/" + ref.HostPath(p.registryHost) + "-ca.crt"
		p.write(name, p.CA, Restart)
		settings = append(settings, yamlKey("configs", p.registryHost, "tls", "ca_file").to(name))
	}
	if p.Insecure {
		settings = append(settings, yamlKey("configs", p.registryHost, "tls", "insecure_skip_verify").to(true))
	}
	settings = append(settings, p.rancherLogin(before.Configs[p.registryHost].Auth)...)

	file, err := p.editYAML(before.File, settings)
	if err != nil {
		return err
	}
	file.Secret = !p.Login.IsZero()
	p.files.put(file)
	return nil
}

// rancherLogin sets the site's login, and empties the fields that an earlier one has left.
func (p *planner) rancherLogin(old runtimes.RancherAuth) []yamlSetting {
	if p.Login.IsZero() {
		return nil
	}
	var settings []yamlSetting
	change := func(field, from, to string) {
		if from != to {
			settings = append(settings, yamlKey("configs", p.registryHost, "auth", field).to(to))
		}
	}
	change("username", old.Username, p.Login.Username)
	change("password", old.Password, p.Login.Password)
	change("identity_token", old.IdentityToken, p.Login.IdentityToken)
	change("auth", old.Auth, "")
	return settings
}

func (p *planner) rancherMirrors(before *runtimes.Rancher) ([]yamlSetting, error) {
	var settings []yamlSetting
	var errs []error
	registryHasEntry := false
	for _, host := range p.sourceHosts() {
		entry, err := p.rancherMirror(host, before.Mirrors[host.name])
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
		others := p.localEndpoints(before.Mirrors[p.registryHost])
		settings = append(settings, endpointsSetting(p.registryHost, p.registryURL(), others))
	}
	return settings, errors.Join(errs...)
}

// rancherMirror returns the settings that send a host's pulls to the site's registry first.
func (p *planner) rancherMirror(host sourceHost, old runtimes.RancherMirror) ([]yamlSetting, error) {
	url := p.registryURL()
	others := p.localEndpoints(old)
	isRegistry := host.name == p.registryHost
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
		).WithFix("remove the entry for %s, or change the names themselves with 'airgap rewrite'", host.name)
	}
	return []yamlSetting{endpointsSetting(host.name, withAPIPrefix(url, prefix), others)}, nil
}

func endpointsSetting(host, first string, others []string) yamlSetting {
	return yamlKey("mirrors", host, "endpoint").to(append([]string{first}, others...))
}

// localEndpoints returns the endpoints of an entry that are neither the site's registry nor on the internet.
func (p *planner) localEndpoints(entry runtimes.RancherMirror) []string {
	var local []string
	for _, url := range entry.Endpoint {
		host := runtimes.Endpoint{URL: url}.Host()
		if runtimes.OnInternet(host) {
			p.warnf("the endpoint %s is on the internet, and is taken out of registries.yaml", url)
		} else if host != p.registryHost {
			local = append(local, url)
		}
	}
	return local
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
