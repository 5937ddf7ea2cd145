package nodeconf

import (
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
)

// pullOnly is the capabilities of a mirror.
var pullOnly = []string{"pull", "resolve"}

// writeHostsFiles plans the hosts.toml of the site's registry, and that of each source host.
func (p *planner) writeHostsFiles(configPath string, hosts []sourceHost) error {
	file, err := p.openHostsFile(configPath, p.registryHost)
	if err != nil {
		return err
	}
	if err := p.trustRegistry(file); err != nil {
		return err
	}
	if err := p.saveHostsFile(file); err != nil {
		return err
	}
	// What the operator has set up there, such as a client certificate, holds for the mirror rules too.
	registry := p.registryEndpoint(file.hosts())
	for _, host := range hosts {
		if err := p.redirectHost(configPath, host, registry); err != nil {
			return err
		}
	}
	return nil
}

// trustRegistry gives the registry's own hosts.toml the scheme and the TLS options.
func (p *planner) trustRegistry(file *hostsFile) error {
	var trust runtimes.Trust
	if p.CA != "" {
		name, err := p.writeCA(file.folder)
		if err != nil {
			return err
		}
		trust.CAs = []string{name}
	}

	isOurs := strings.Contains(file.doc.Text(), heading)
	// The operator's server stays, unless an option says how the registry is reached.
	schemeIsGiven := p.PlainHTTP || p.hasTLSOptions()
	if isOurs || schemeIsGiven {
		file.set([]string{"server"}, p.registryURL())
	}
	// A CA takes the place of an earlier run's --insecure.
	skippedByEarlierRun := isOurs && file.doc.IsTrue("skip_verify")
	mustVerify := p.CA != "" && !p.Insecure
	if skippedByEarlierRun && mustVerify {
		file.set([]string{"skip_verify"}, false)
	}

	file.addTLS(serverTable, trust, p.Insecure)
	for _, mirror := range file.hosts().Mirrors {
		if mirror.Host() == p.registryHost {
			file.addTLS(mirrorTable(mirror), trust, p.Insecure)
		}
	}
	return nil
}

// registryEndpoint returns how the node reaches the site's registry, given the registry's own hosts.toml.
func (p *planner) registryEndpoint(hosts *runtimes.Hosts) runtimes.Endpoint {
	url := p.registryURL()
	// Where the server is not that URL, the operator's file decides the scheme.
	acceptsAnyScheme := hosts.Server.URL != url
	for _, endpoint := range hosts.Endpoints() {
		scheme, host, apiPath := endpoint.Parts()
		if host != p.registryHost || apiPath != runtimes.APIPath {
			continue
		}
		endpoint.URL = scheme + "://" + host
		if endpoint.URL == url || acceptsAnyScheme {
			return endpoint
		}
	}
	server := hosts.Server
	server.URL = url
	return server
}

// redirectHost sends a source host's pulls to the registry.
func (p *planner) redirectHost(configPath string, host sourceHost, registry runtimes.Endpoint) error {
	file, err := p.openHostsFile(configPath, host.name)
	if err != nil {
		return err
	}
	prefix, _ := host.commonPrefix() // checkPrefixes has found no misfit
	mirror := registry
	mirror.URL = withAPIPrefix(registry.URL, prefix)
	mirror.OverridePath = prefix != ""
	mirror.Capabilities = pullOnly

	// The registry's own names must keep working, so there the rule is only a mirror.
	if host.name == p.registryHost {
		file.addMirror(mirror)
		return p.saveHostsFile(file)
	}
	if err := p.inheritDefaultMirrors(file, configPath, mirror.URL); err != nil {
		return err
	}
	if previous := file.blockServer(); previous != "" && previous != mirror.URL {
		p.warnOfNewTarget(host.name, previous, mirror.URL)
	}
	keepOnlyLocalMirrors(file, host.name, mirror.URL)
	file.setBlock(mirror)
	return p.saveHostsFile(file)
}

// inheritDefaultMirrors gives a new folder the site's mirrors in _default, which serves only hosts that have none.
func (p *planner) inheritDefaultMirrors(file *hostsFile, configPath, blockURL string) error {
	if file.folderExisted || !p.node.ReadsDefaultHost() {
		return nil
	}
	fallback, err := p.openHostsFile(configPath, runtimes.DefaultHost)
	if err != nil {
		return err
	}
	for _, endpoint := range fallback.hosts().Endpoints() {
		if endpoint.URL != "" && endpoint.URL != blockURL && !runtimes.OnInternet(endpoint.Host()) {
			file.addMirror(endpoint)
		}
	}
	return nil
}

// withAPIPrefix returns the URL at which a registry has the repositories below a prefix, which is "" or "/A/B".
func withAPIPrefix(registryURL, prefix string) string {
	if prefix == "" {
		return registryURL
	}
	return registryURL + runtimes.APIPath + prefix
}

// keepOnlyLocalMirrors makes room for airgap's block. Of the operator's endpoints it keeps those that are in the
// site, the server as a mirror.
func keepOnlyLocalMirrors(file *hostsFile, sourceHost, blockURL string) {
	isKept := func(endpoint runtimes.Endpoint) bool {
		isUpstream := endpoint.Host() == sourceHost || runtimes.OnInternet(endpoint.Host())
		return !isUpstream && endpoint.URL != blockURL
	}
	old := file.hosts()
	for _, key := range file.doc.Keys() {
		if key != "host" {
			file.commentOut([]string{key})
		}
	}
	for _, mirror := range old.Mirrors {
		if !isKept(mirror) {
			file.commentOut(mirrorTable(mirror))
		}
	}
	if old.Server.URL != "" && isKept(old.Server) {
		file.addMirror(old.Server)
	}
}
