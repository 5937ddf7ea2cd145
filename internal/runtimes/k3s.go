package runtimes

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/mirror/ref"
)

// Rancher is the configuration of k3s or RKE2.
type Rancher struct {
	// Mirrors and Configs are those of registries.yaml, by host. The entry "*" serves all other hosts.
	Mirrors map[string]RancherMirror
	Configs map[string]RancherConfig

	// File is the node's path of registries.yaml.
	File string `yaml:"-"`
	// Pause is the pause-image option, or nil.
	Pause *Setting `yaml:"-"`
	// DefaultRegistry is the system-default-registry option.
	DefaultRegistry string `yaml:"-"`
	// HasNodeAddress is set if an option tells the node's address, which it otherwise takes from its default route.
	HasNodeAddress bool `yaml:"-"`
	// NoDefaultEndpoint keeps a pull that has mirrors from going on to the image's own registry.
	NoDefaultEndpoint bool `yaml:"-"`
}

// RancherMirror says where the images of one host are.
type RancherMirror struct {
	Endpoint []string
	// Rewrite maps a regular expression over a repository's path to its replacement.
	Rewrite map[string]string
}

// RancherConfig says how to talk to one host.
type RancherConfig struct {
	Auth RancherAuth
	TLS  RancherTLS
}

// RancherAuth is a login as registries.yaml writes it.
type RancherAuth struct {
	Username      string `yaml:"username"`
	Password      string `yaml:"password"`
	Auth          string `yaml:"auth"` // USER:PASSWORD in base64
	IdentityToken string `yaml:"identity_token"`
}

// RancherTLS is the TLS settings for one host.
type RancherTLS struct {
	CA       string `yaml:"ca_file"`
	Cert     string `yaml:"cert_file"`
	Key      string `yaml:"key_file"`
	Insecure bool   `yaml:"insecure_skip_verify"`
}

// rancherOptions is the part of config.yaml, or of a drop-in, that bears on pulls.
type rancherOptions struct {
	Pause             yaml.Node `yaml:"pause-image"`
	DefaultRegistry   *string   `yaml:"system-default-registry"`
	NodeIP            yaml.Node `yaml:"node-ip"`
	FlannelInterface  string    `yaml:"flannel-iface"`
	RegistriesFile    string    `yaml:"private-registry"`
	NoDefaultEndpoint yaml.Node `yaml:"disable-default-registry-endpoint"`
}

// RancherFolder returns the folder of the configuration of K3s or RKE2.
func RancherFolder(distribution string) string { return "/etc/rancher/" + distribution }

// Rancher reads config.yaml, its drop-ins and registries.yaml, for K3s or RKE2.
func (n Node) Rancher(distribution string) (*Rancher, error) {
	folder := RancherFolder(distribution)
	fix := "correct it; " + distribution + " does not start with this file"
	config := &Rancher{File: folder + "/registries.yaml"}

	names := []string{folder + "/config.yaml"}
	names = append(names, n.dropIns(folder+"/config.yaml.d", ".yaml", ".yml")...)
	for _, name := range names {
		var options rancherOptions
		if err := n.readYAML(name, &options); err != nil {
			return nil, FileError(n.Path(name), err, fix)
		}
		config.override(options, n.Path(name))
	}
	if err := n.readYAML(config.File, config); err != nil {
		return nil, FileError(n.Path(config.File), err, fix)
	}
	return config, nil
}

// readYAML decodes a file into v. One that does not exist leaves v as it is.
func (n Node) readYAML(name string, v any) error {
	content, _, err := n.Read(name)
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal([]byte(content), v); err != nil {
		return errors.New(quotedValue.ReplaceAllString(err.Error(), "$1$2"))
	}
	return nil
}

// quotedValue matches where the YAML library quotes a value that it cannot use, which may be a password.
var quotedValue = regexp.MustCompile("(cannot (?:unmarshal|decode) !!\\w+) `.*|(unknown anchor) '.*")

// override takes the options that a file sets, in place of those of earlier files.
func (r *Rancher) override(options rancherOptions, file string) {
	if options.Pause.Value != "" {
		r.Pause = &Setting{File: file}
		r.Pause.Value = options.Pause.Value
		r.Pause.Line = options.Pause.Line
	}
	if options.DefaultRegistry != nil {
		r.DefaultRegistry = *options.DefaultRegistry
	}
	if !options.NodeIP.IsZero() || options.FlannelInterface != "" {
		r.HasNodeAddress = true
	}
	if options.RegistriesFile != "" {
		r.File = options.RegistriesFile
	}
	if options.NoDefaultEndpoint.Value != "" {
		r.NoDefaultEndpoint = options.NoDefaultEndpoint.Value == "true"
	}
}

// MirrorOf returns the entry that serves a host. The host's own replaces "*", and is not merged with it.
func (r *Rancher) MirrorOf(host string) RancherMirror { return entryFor(r.Mirrors, host) }

// RancherSources returns where k3s or RKE2 asks for an image, in order.
func (n Node) RancherSources(config *Rancher, image ref.Ref) []Source {
	mirror := config.MirrorOf(image.Host)
	var sources []Source
	for _, address := range mirror.Endpoint {
		source := config.sourceAt(address, mirror, image)
		source.File = n.Path(config.File)
		sources = append(sources, source)
	}
	if len(sources) == 0 || !config.NoDefaultEndpoint {
		sources = append(sources, config.sourceAt(image.Host, mirror, image))
	}
	return sources
}

func (r *Rancher) sourceAt(address string, mirror RancherMirror, image ref.Ref) Source {
	scheme, host, apiPath := Endpoint{URL: address, OverridePath: true}.Parts()
	if !hasScheme(address) && Loopback(host) && !strings.HasSuffix(host, ":443") {
		scheme = "http"
	}
	repository := image.Path
	if host != image.Host {
		repository = mirror.rewritten(repository)
	}
	config := entryFor(r.Configs, host)
	return Source{
		Host:      host,
		Path:      cmp.Or(apiPath, APIPath) + "/" + repository,
		PlainHTTP: scheme == "http",
		Insecure:  config.TLS.Insecure,
		Trust:     trustFromFiles(config.TLS.CA, config.TLS.Cert, config.TLS.Key),
		Login: newLogin(authn.AuthConfig{
			Username:      config.Auth.Username,
			Password:      config.Auth.Password,
			Auth:          config.Auth.Auth,
			IdentityToken: config.Auth.IdentityToken,
		}),
	}
}

// rewritten returns a repository's path at the mirror. k3s tries the patterns in no fixed order; this takes
// the last that matches, in order of text.
func (m RancherMirror) rewritten(repository string) string {
	patterns := slices.Sorted(maps.Keys(m.Rewrite))
	for _, pattern := range slices.Backward(patterns) {
		compiled, err := regexp.Compile(pattern)
		if err == nil && compiled.MatchString(repository) {
			return compiled.ReplaceAllString(repository, m.Rewrite[pattern])
		}
	}
	return repository
}

func entryFor[T any](entries map[string]T, host string) T {
	if entry, ok := entries[host]; ok {
		return entry
	}
	return entries["*"]
}
