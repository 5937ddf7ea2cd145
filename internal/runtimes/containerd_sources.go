package runtimes

import (
	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/tomldoc"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// DefaultHost is the folder whose hosts.toml serves every registry that has no folder of its own.
const DefaultHost = "_default"

// route is how containerd reaches the images of one registry.
type route struct {
	endpoints []Endpoint // in the order in which they are tried
	file      string     // that lists them, or ""
	warnings  []Warning
}

// directRoute leads to the registry itself.
func directRoute(trust Trust) route {
	return route{endpoints: []Endpoint{{Trust: trust}}}
}

// ContainerdSources returns where containerd asks for an image, in order, and what is wrong on the way.
func (n Node) ContainerdSources(config *Config, image ref.Ref) ([]Source, []Warning) {
	capability := "resolve"
	if image.Digest != "" {
		capability = "pull"
	}
	route := n.routeTo(config, image.Host)
	var sources []Source
	for _, endpoint := range route.endpoints {
		if endpoint.can(capability) {
			sources = append(sources, config.sourceAt(endpoint, route.file, image))
		}
	}
	return sources, route.warnings
}

// sourceAt returns the request that containerd makes for an image at an endpoint, which file lists.
func (c *Config) sourceAt(endpoint Endpoint, file string, image ref.Ref) Source {
	isOwnRegistry := endpoint.URL == ""
	if isOwnRegistry {
		endpoint.URL = image.Host
	}
	scheme, host, apiPath := endpoint.Parts()
	source := Source{
		Host:      host,
		Path:      apiPath + "/" + image.Path,
		PlainHTTP: scheme == "http",
		Insecure:  endpoint.SkipVerify,
		Trust:     endpoint.Trust,
		Login:     c.login(host),
	}
	if !isOwnRegistry {
		source.File = file
		return source
	}
	// With no settings of its own, a registry on loopback may be anything.
	hasHostsFile := file != "" && file != c.Files[0].Path
	hasSettings := hasHostsFile || len(endpoint.CAs) > 0
	if Loopback(image.Host) && !hasSettings {
		source.EitherScheme = true
		source.Insecure = true
	}
	return source
}

func (n Node) routeTo(config *Config, host string) route {
	if config.ignoresHostFolders() {
		return directRoute(Trust{})
	}
	configPaths := n.searchedFolders(config)
	if len(configPaths) == 0 {
		return n.legacyRoute(config, host)
	}
	for _, configPath := range configPaths {
		if folder, exists := n.HostFolder(configPath, host); exists {
			return n.folderRoute(folder)
		}
		if folder, exists := n.HostFolder(configPath, DefaultHost); exists {
			return n.defaultRoute(folder)
		}
	}
	return directRoute(Trust{})
}

// ReadsDefaultHost reports whether the node's containerd may be new enough to read the folder DefaultHost.
func (n Node) ReadsDefaultHost() bool { return !n.Release.Before(1, 6, 17) }

func (n Node) defaultRoute(folder string) route {
	if n.ReadsDefaultHost() {
		return n.folderRoute(folder)
	}
	direct := directRoute(Trust{})
	direct.warnings = []Warning{{
		Kind: Ignored, File: n.Path(folder),
		Message: "containerd " + n.Release.String() + " does not read this folder; it came with 1.6.17",
		Hint:    "give each registry a folder of its own, as 'airgap config containerd' does",
	}}
	return direct
}

// HostsWarnings returns a warning for each hosts.toml that containerd discards, whichever image may need it.
func (n Node) HostsWarnings(config *Config) []Warning {
	var warnings []Warning
	for _, configPath := range n.searchedFolders(config) {
		names, _ := n.List(configPath)
		for _, name := range names {
			if folder, isFolder := n.HostFolder(configPath, name); isFolder {
				warnings = append(warnings, n.folderRoute(folder).warnings...)
			}
		}
	}
	return warnings
}

// legacyRoute is the route when config_path is not set: the mirrors of config.toml, then the registry itself.
func (n Node) legacyRoute(config *Config, host string) route {
	mirrors := config.LegacyMirrors(host)
	if len(mirrors) == 0 {
		mirrors = config.LegacyMirrors("*")
	}
	own := config.LegacyEndpoint(host)
	own.URL = ""
	legacy := route{endpoints: append(mirrors, own), file: config.Files[0].Path}
	if folder, exists := n.HostFolder(n.ContainerdFolder()+"/certs.d", host); exists {
		legacy.warnings = []Warning{{
			Kind: Ignored, File: n.Path(folder),
			Message: "containerd does not read this folder, because config_path is not set",
			Hint:    "'airgap config containerd' sets it",
		}}
	}
	return legacy
}

// folderRoute is the route of a host's folder. With no hosts.toml that works, containerd goes by the
// certificates that the folder holds.
func (n Node) folderRoute(folder string) route {
	file := n.Path(folder + "/hosts.toml")
	fallback := directRoute(n.FolderTrust(folder))
	hosts, err := n.readHosts(folder)
	if err != nil {
		fallback.warnings = []Warning{{
			Kind: Broken, File: file,
			Message: "containerd skips this file, and pulls as if it were not there: " + hint.Text(err),
			Hint:    "correct it",
		}}
		return fallback
	}
	if hosts == nil {
		return fallback
	}
	if !hosts.Doc.Has("host") && n.Release.Before(1, 7, 32) {
		fallback.warnings = []Warning{{
			Kind: Broken, File: file,
			Message: "this containerd skips a hosts.toml that has no [host] table",
			Hint:    "add a line with just [host] at the end",
		}}
		return fallback
	}
	return route{endpoints: hosts.Endpoints(), file: file}
}

// readHosts returns the hosts.toml of a folder, or nil if it has none.
func (n Node) readHosts(folder string) (*Hosts, error) {
	content, exists, err := n.Read(folder + "/hosts.toml")
	if !exists || content == "" {
		return nil, err
	}
	doc, err := tomldoc.Parse(content)
	if err != nil {
		return nil, err
	}
	return ReadHosts(doc, folder), n.CheckHosts(doc)
}
