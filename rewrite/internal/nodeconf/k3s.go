package nodeconf

import (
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
		pause, err := p.rancherPause(before, distribution)
		if err != nil {
			return err
		}
		options = append(options, yamlKey("pause-image").to(pause))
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
