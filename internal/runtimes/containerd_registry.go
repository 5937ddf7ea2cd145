package runtimes

// This file reads the registry table of config.toml. That either has config_path, which names folders of
// hosts.toml files, or the legacy tables mirrors and configs.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
)

// ConfigPath is the Key of the folders of hosts.toml files.
var ConfigPath = Registry("config_path")

// HostFolders returns the folders in which containerd looks for hosts.toml files, as the node names them.
func (c *Config) HostFolders() []string {
	list := c.valueOf(ConfigPath)
	switch {
	case list == "":
		return nil
	case hasDriveLetter(list):
		return strings.Split(list, ";")
	default:
		return strings.Split(list, ":")
	}
}

// ignoresHostFolders reports whether config_path is a list, and containerd known to pull by the route that
// does not split one.
func (c *Config) ignoresHostFolders() bool {
	if len(c.HostFolders()) < 2 || !c.release.AtLeast(2, 1) {
		return false
	}
	return !slices.ContainsFunc(c.Files, (*File).forcesLocalPull)
}

// forcesLocalPull reports whether the file has a setting that keeps containerd 2.1 on its older route.
func (f *File) forcesLocalPull() bool {
	flags := []Key{
		criKey("use_local_image_pull"),
		criKey("discard_unpacked_layers"),
		criKey("containerd", "discard_unpacked_layers"),
	}
	if slices.ContainsFunc(flags, f.isTrue) {
		return true
	}
	for _, table := range []string{"mirrors", "configs", "auths"} {
		if len(f.keysOf(Registry(table))) > 0 {
			return true
		}
	}
	return false
}

// LegacyMirrors returns what registry.mirrors says of a host.
func (c *Config) LegacyMirrors(host string) []Endpoint {
	var endpoints []Endpoint
	key := Registry("mirrors", host, "endpoint")
	for _, file := range c.filesDefining(key) {
		for _, address := range file.Doc.List(file.pathOf(key)...) {
			endpoints = append(endpoints, c.LegacyEndpoint(address))
		}
	}
	return endpoints
}

// LegacyEndpoint returns a URL of registry.mirrors, with what registry.configs says of its TLS.
func (c *Config) LegacyEndpoint(address string) Endpoint {
	_, host, path := Endpoint{URL: address, OverridePath: true}.Parts()
	endpoint := Endpoint{URL: address, OverridePath: path != ""}
	if !hasScheme(address) && Loopback(host) {
		endpoint.URL = "http://" + address
	}

	tls := func(name string) Key { return Registry("configs", host, "tls", name) }
	endpoint.Trust = trustFromFiles(c.valueOf(tls("ca_file")), c.valueOf(tls("cert_file")), c.valueOf(tls("key_file")))
	skipVerify := tls("insecure_skip_verify")
	if files := c.filesDefining(skipVerify); len(files) > 0 {
		endpoint.SkipVerify = files[len(files)-1].isTrue(skipVerify)
	}
	return endpoint
}

// login returns the account that config.toml has for a host.
func (c *Config) login(host string) Login {
	field := func(name string) string {
		return cmp.Or(
			c.valueOf(Registry("configs", host, "auth", name)),
			c.valueOf(Registry("auths", "https://"+host, name)),
			c.valueOf(Registry("auths", host, name)),
		)
	}
	return newLogin(authn.AuthConfig{
		Username:      field("username"),
		Password:      field("password"),
		Auth:          field("auth"),
		IdentityToken: field("identitytoken"),
	})
}
