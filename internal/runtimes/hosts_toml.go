package runtimes

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/tomldoc"
)

// APIPath is where a registry's API starts in its URLs.
const APIPath = "/v2"

// Endpoint is the server or a [host] of a hosts.toml, or what the legacy registry.mirrors says of one.
type Endpoint struct {
	URL string
	// OverridePath means that the URL's path takes the place of APIPath.
	OverridePath bool
	SkipVerify   bool
	Capabilities []string // nil for all
	Trust
}

// Parts returns the endpoint's scheme, its host and the path to which containerd adds a repository.
func (e Endpoint) Parts() (scheme, host, apiPath string) {
	parsed, err := url.Parse(withScheme(e.URL))
	if err != nil {
		return "https", redact.Address(e.URL), APIPath
	}
	apiPath = strings.TrimSuffix(path.Clean("/"+parsed.Path), "/")
	if !e.OverridePath && !strings.HasSuffix(apiPath, APIPath) {
		apiPath += APIPath
	}
	return parsed.Scheme, parsed.Host, apiPath
}

// can reports whether containerd uses the endpoint for "pull" or for "resolve".
func (e Endpoint) can(capability string) bool {
	isIt := func(listed string) bool { return strings.EqualFold(listed, capability) }
	return e.Capabilities == nil || slices.ContainsFunc(e.Capabilities, isIt)
}

// Host returns the endpoint's host, with its port.
func (e Endpoint) Host() string {
	_, host, _ := e.Parts()
	return host
}

func hasScheme(address string) bool { return strings.Contains(address, "://") }

func withScheme(address string) string {
	if hasScheme(address) {
		return address
	}
	return "https://" + address
}

// Hosts is a hosts.toml.
type Hosts struct {
	Doc *tomldoc.Document
	// Server is tried after the mirrors. Without a URL it is the image's own registry.
	Server  Endpoint
	Mirrors []Endpoint
}

// ReadHosts interprets the hosts.toml in a folder of the node.
func ReadHosts(doc *tomldoc.Document, folder string) *Hosts {
	serverURL, _ := doc.Get("server").(string)
	top := hostTable{doc: doc, folder: folder}
	hosts := &Hosts{Doc: doc, Server: top.endpoint(serverURL)}
	for _, address := range doc.Keys("host") {
		table := hostTable{doc: doc, folder: folder, path: []string{"host", address}}
		hosts.Mirrors = append(hosts.Mirrors, table.endpoint(address))
	}
	return hosts
}

// Endpoints returns the mirrors and the server, in the order in which containerd tries them.
func (h *Hosts) Endpoints() []Endpoint {
	return append(slices.Clone(h.Mirrors), h.Server)
}

// hostTable is the settings of one endpoint: a [host] table, or the top of the file for the server.
type hostTable struct {
	doc    *tomldoc.Document
	folder string
	path   []string
}

func (t hostTable) key(names ...string) []string { return slices.Concat(t.path, names) }

func (t hostTable) endpoint(address string) Endpoint {
	return Endpoint{
		URL:          address,
		OverridePath: t.doc.IsTrue(t.key("override_path")...),
		SkipVerify:   t.doc.IsTrue(t.key("skip_verify")...),
		Capabilities: t.doc.List(t.key("capabilities")...),
		Trust:        Trust{CAs: t.certificateAuthorities(), Clients: t.clients(), Header: t.header()},
	}
}

func (t hostTable) certificateAuthorities() []string {
	var files []string
	for _, name := range t.doc.List(t.key("ca")...) {
		files = append(files, t.file(name))
	}
	return files
}

// clients reads "client", which is one file, a list of files, or a list of [certificate, key].
func (t hostTable) clients() [][2]string {
	value := t.doc.Get(t.key("client")...)
	if value == nil {
		return nil
	}
	entries, isList := value.([]any)
	if !isList {
		entries = []any{value}
	}
	var clients [][2]string
	for _, entry := range entries {
		if pair, ok := entry.([]any); ok && len(pair) == 2 {
			clients = append(clients, [2]string{t.file(pair[0]), t.file(pair[1])})
		} else {
			clients = append(clients, [2]string{t.file(entry), ""})
		}
	}
	return clients
}

func (t hostTable) header() map[string][]string {
	names := t.doc.Keys(t.key("header")...)
	if len(names) == 0 {
		return nil
	}
	header := map[string][]string{}
	for _, name := range names {
		header[name] = t.doc.List(t.key("header", name)...)
	}
	return header
}

// file returns the node's path of a file that a value names. A relative one starts at the hosts.toml.
func (t hostTable) file(value any) string {
	name, _ := value.(string)
	if name == "" || isAbsolute(name) {
		return name
	}
	return path.Join(t.folder, name)
}

// HostFolder returns the folder of a registry's hosts.toml below one of config_path, and whether it exists.
func (n Node) HostFolder(configPath, host string) (folder string, exists bool) {
	parent := strings.TrimRight(strings.ReplaceAll(configPath, `\`, "/"), "/") + "/"
	// For HOST:PORT containerd tries HOST_PORT_ first.
	if colon := strings.LastIndexByte(host, ':'); colon > 0 {
		folder = parent + host[:colon] + "_" + host[colon+1:] + "_"
		if _, exists := n.List(folder); exists {
			return folder, true
		}
	}
	folder = parent + host
	if n.Windows {
		folder = parent + strings.ReplaceAll(host, ":", "")
	}
	_, exists = n.List(folder)
	return folder, exists
}
