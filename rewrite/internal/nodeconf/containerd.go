package nodeconf

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/runtimes"
)

func (p *planner) configureContainerd() error {
	hosts := p.sourceHosts()
	if err := checkPrefixes(hosts); err != nil {
		return err
	}
	before, err := p.node.Containerd()
	if err != nil {
		return err
	}
	if err := p.choosePause(runtimes.Containerd, before.Pause); err != nil {
		return err
	}
	folders := p.hostFolders(before)
	if err := p.writeContainerdConfig(before, folders); err != nil {
		return err
	}
	if err := p.writeHostsFiles(folders[0], hosts); err != nil {
		return err
	}
	after, err := p.node.Containerd()
	if err != nil {
		return err
	}
	p.passOn(after.Warnings)
	p.passOn(p.node.HostsWarnings(after))
	return nil
}

// checkPrefixes fails if a hosts.toml cannot express the moves of a host.
func checkPrefixes(hosts []sourceHost) error {
	var errs []error
	for _, host := range hosts {
		_, misfit := host.commonPrefix()
		if misfit == nil {
			continue
		}
		err := hint.Errorf(
			"containerd cannot pull %s from %s: a hosts.toml can only put one prefix before all of a registry's paths",
			misfit.from.Repository(), misfit.to.Repository())
		errs = append(errs, err.WithFix("use --layout host or path, and --map only for whole hosts; "+
			"or change the names themselves with 'airgap rewrite'"))
	}
	return errors.Join(errs...)
}

// hostFolders returns the folders of config_path, or the usual one if it is not set. The first gets the rules.
func (p *planner) hostFolders(config *runtimes.Config) []string {
	if folders := config.HostFolders(); len(folders) > 0 {
		return folders
	}
	usual := p.node.ContainerdFolder() + "/certs.d"
	if p.node.Windows {
		usual = strings.ReplaceAll(usual, "/", `\`)
	}
	return []string{usual}
}

// writeContainerdConfig plans config.toml and its imports.
func (p *planner) writeContainerdConfig(before *runtimes.Config, folders []string) error {
	config, err := p.withSiteSettings(before, folders)
	if err != nil {
		return err
	}
	// If the version is not known, the files must suit a containerd that prefers their old tables too.
	if newer := config.WithLeftovers(); newer != nil {
		config, err = p.withSiteSettings(newer, folders)
	}
	if err != nil {
		return err
	}

	for i, file := range config.Files {
		planned := File{Path: file.Path, Text: file.Doc.Text()}
		planned.Secret = !p.Login.IsZero() && file.Has(runtimes.Registry("configs", p.registryHost, "auth"))
		if planned.Text != before.Files[i].Doc.Text() {
			planned.Action = Restart
		}
		// An import is part of the plan only if its text or its mode may have to change.
		isRoot := i == 0
		mayChange := planned.Action != None || planned.Secret
		if isRoot || mayChange {
			p.files.put(planned)
		}
	}
	return nil
}

func (p *planner) withSiteSettings(config *runtimes.Config, folders []string) (*runtimes.Config, error) {
	config, err := p.withSandbox(config)
	if err != nil {
		return nil, err
	}
	config, err = p.withConfigPath(config, folders)
	if err != nil {
		return nil, err
	}
	config, err = p.withLogin(config)
	if err != nil {
		return nil, err
	}
	return p.migrateLegacySettings(config, folders[0])
}

func (p *planner) withSandbox(config *runtimes.Config) (*runtimes.Config, error) {
	if !p.hasPause() {
		return config, nil
	}
	return config.With(runtimes.Sandbox, config.PauseName(p.pause).String())
}

// withConfigPath names the first folder alone. From 2.1 on, containerd takes a list for one folder's name and so
// finds no rules at all.
func (p *planner) withConfigPath(config *runtimes.Config, folders []string) (*runtimes.Config, error) {
	if len(folders) > 1 && p.node.Release.Before(2, 1) {
		return config, nil
	}
	for _, dropped := range folders[1:] {
		if names, _ := p.node.List(dropped); len(names) > 0 {
			p.warn(hint.Format(
				fmt.Sprintf("config_path is now %s alone, since containerd 2.1 and later do not split a list",
					folders[0]),
				"move the folders that containerd needs from "+dropped))
		}
	}
	return config.With(runtimes.ConfigPath, folders[0])
}

// withLogin sets the site's login, and empties the fields that an earlier one has left.
func (p *planner) withLogin(config *runtimes.Config) (*runtimes.Config, error) {
	if p.Login.IsZero() {
		return config, nil
	}
	fields := []struct{ name, value string }{
		{"username", p.Login.Username},
		{"password", p.Login.Password},
		{"identitytoken", p.Login.IdentityToken},
		{"auth", ""},
	}
	for _, field := range fields {
		key := runtimes.Registry("configs", p.registryHost, "auth", field.name)
		if field.value == "" && config.Setting(key) == nil {
			continue
		}
		var err error
		config, err = config.With(key, field.value)
		if err != nil {
			return nil, err
		}
	}
	return config, nil
}

// migrateLegacySettings moves registry.mirrors and the tls tables of registry.configs into hosts.toml files,
// because the CRI plugin does not load when they are set together with config_path.
func (p *planner) migrateLegacySettings(config *runtimes.Config, configPath string) (*runtimes.Config, error) {
	var legacyKeys []runtimes.Key
	hosts := config.Keys(runtimes.Registry("mirrors"))
	if len(hosts) > 0 {
		legacyKeys = append(legacyKeys, runtimes.Registry("mirrors"))
	}
	for _, host := range config.Keys(runtimes.Registry("configs")) {
		if config.Has(legacyTLS(host)) {
			hosts = append(hosts, host)
			legacyKeys = append(legacyKeys, legacyTLS(host))
		}
	}
	if len(hosts) == 0 {
		return config, nil
	}
	slices.Sort(hosts)
	hosts = slices.Compact(hosts)

	for _, host := range hosts {
		if err := p.copyLegacySettings(config, host, configPath); err != nil {
			return nil, err
		}
	}
	for _, key := range legacyKeys {
		var err error
		config, err = config.Without(key)
		if err != nil {
			return nil, err
		}
	}
	p.warnf("the older mirror and TLS settings for %s cannot stay with config_path, "+
		"so they move to hosts.toml files in %s", strings.Join(hosts, ", "), configPath)
	return config, nil
}

func legacyTLS(host string) runtimes.Key { return runtimes.Registry("configs", host, "tls") }

func (p *planner) copyLegacySettings(config *runtimes.Config, host, configPath string) error {
	if host == "*" && !p.node.ReadsDefaultHost() {
		p.warnf("containerd %s has no place for a mirror of every registry, so that rule stops working", p.node.Release)
	}
	file, err := p.openHostsFile(configPath, strings.Replace(host, "*", runtimes.DefaultHost, 1))
	if err != nil {
		return err
	}
	if config.Has(legacyTLS(host)) {
		own := config.LegacyEndpoint(host)
		file.addTLS(serverTable, own.Trust, own.SkipVerify)
	}
	for _, mirror := range config.LegacyMirrors(host) {
		mirror.Capabilities = pullOnly
		file.addMirror(mirror)
	}
	return p.saveHostsFile(file)
}
