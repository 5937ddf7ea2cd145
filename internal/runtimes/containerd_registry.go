package runtimes

// This file reads the registry table of config.toml. That either has config_path, which names folders of
// hosts.toml files, or the legacy tables mirrors and configs.

import (
	"cmp"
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

// searchedFolders returns the folders that containerd really searches. From 2.2 on, Linux has a default.
func (n Node) searchedFolders(c *Config) []string {
	folders := c.HostFolders()
	hasDefault := c.release.AtLeast(2, 2) && !n.Windows && len(c.Keys(Registry("mirrors"))) == 0
	if len(folders) == 0 && hasDefault {
		folders = []string{"/etc/containerd/certs.d", "/etc/docker/certs.d"}
	}
	if len(folders) > 1 && !c.splitsConfigPath() {
		return nil
	}
	return folders
}

// ignoresHostFolders reports whether config_path is a list that containerd takes for one folder's name.
func (c *Config) ignoresHostFolders() bool { return len(c.HostFolders()) > 1 && !c.splitsConfigPath() }

// localPullSettings keep containerd 2.1 and later on the older of its two routes, unless they have these values.
var localPullSettings = []struct {
	key   Key
	usual any
}{
	{criKey("use_local_image_pull"), false},
	{criKey("image_pull_with_sync_fs"), false},
	{criKey("max_concurrent_downloads"), int64(3)},
	{snapshotKey("discard_unpacked_layers"), false},
	{snapshotKey("disable_snapshot_annotations"), true},
}

// splitsConfigPath reports whether containerd may pull by the older route, which alone splits a list of folders.
func (c *Config) splitsConfigPath() bool {
	for _, setting := range localPullSettings {
		if value := c.anyValue(setting.key); value != nil && value != setting.usual {
			return true
		}
	}
	for _, table := range []string{"mirrors", "configs", "auths"} {
		if len(c.Keys(Registry(table))) > 0 {
			return true
		}
	}
	return !c.release.AtLeast(2, 1)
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
	endpoint.SkipVerify = c.anyValue(tls("insecure_skip_verify")) == true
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
