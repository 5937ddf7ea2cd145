package nodeconf

import (
	"fmt"

	"github.com/google/go-containerregistry/pkg/authn"

	"github.com/airgap-tools/airgap/internal/authfile"
	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/tomldoc"
)

const (
	dropInSuffix = "-airgap.conf"
	crioAuthFile = "/etc/crio/airgap-auth.json"
	crioHeading  = "# Written by airgap config. CRI-O reads every file in this folder, so keep backups elsewhere.\n"
)

func (p *planner) configureCRIO() error {
	before, err := p.node.CRIO()
	if err != nil {
		return err
	}
	if err := p.choosePause(runtimes.CRIO, before.Pause); err != nil {
		return err
	}
	if err := p.writeCRIORules(); err != nil {
		return err
	}
	if p.CA != "" {
		if _, err := p.writeCA(runtimes.RegistriesCerts + "/" + p.registryHost); err != nil {
			return err
		}
	}
	policy := p.node.Policy(before)
	if err := p.writeCRIOSignatures(policy); err != nil {
		return err
	}
	if err := p.writeCRIOPause(before, policy); err != nil {
		return err
	}
	if err := p.writeCRIOLogin(before); err != nil {
		return err
	}
	p.warnOfPauseOption()
	after, err := p.node.CRIO()
	if err != nil {
		return err
	}
	p.passOn(after.Warnings)
	return nil
}

func (p *planner) writeCRIOPause(config *runtimes.Config, policy *runtimes.Policy) error {
	if !p.hasPause() {
		return nil
	}
	p.pause = p.allowedPause(policy)
	// CRI-O cannot pull a name that has both a tag and a digest.
	if p.pause.Digest != "" {
		p.pause.Tag = ""
	}
	return p.setCRIO(config, "pause_image", p.pause.String(), Reload)
}

func (p *planner) warnOfPauseOption() {
	option := p.node.CRIOPauseOption()
	if option == nil || option.Value == p.pause.String() {
		return
	}
	p.warn(hint.Format(
		fmt.Sprintf("%s:%d: CRI-O is started with the pause image %s, which beats its files",
			option.File, option.Line, option.Value),
		"remove that option"))
}

func (p *planner) writeCRIOLogin(config *runtimes.Config) error {
	if p.Login.IsZero() {
		return nil
	}
	if err := p.writeCRIOAuthFile(config); err != nil {
		return err
	}
	if err := p.setCRIO(config, "pause_image_auth_file", crioAuthFile, Reload); err != nil {
		return err
	}

	// The kubelet picks credentials by the name in the pod, so it has none for a pull that a rule redirects.
	global := config.CRIOSetting("global_auth_file")
	if own := p.node.RootAuthFile(); own != "" && !namesFile(global) {
		p.warn(hint.Format(
			"CRI-O gets a global_auth_file, and so no longer reads the logins in "+own,
			"copy those that it needs to "+crioAuthFile))
	}
	if !namesFile(global) || global.Value == crioAuthFile {
		return p.setCRIO(config, "global_auth_file", crioAuthFile, Restart)
	}
	if p.node.CRIOLogin(global.Value, p.Mapping.Registry()).IsZero() {
		p.warn(hint.Format(
			fmt.Sprintf("%s:%d: global_auth_file has no login for %s, "+
				"so pulls that the mirror rules send there have none", global.File, global.Line, p.registryHost),
			"add one to "+global.Value))
	}
	return nil
}

func namesFile(setting *runtimes.Setting) bool { return setting != nil && setting.Value != "" }

func (p *planner) writeCRIOAuthFile(config *runtimes.Config) error {
	// The logins that the pause pull has had so far stay, for a registry that this run is not about.
	old := ""
	if setting := config.CRIOSetting("pause_image_auth_file"); namesFile(setting) {
		old, _, _ = p.node.Read(setting.Value)
	}
	login := authn.AuthConfig{
		Username:      p.Login.Username,
		Password:      p.Login.Password,
		IdentityToken: p.Login.IdentityToken,
	}
	content, err := authfile.WithLogin([]byte(old), p.registryHost, login)
	if err != nil {
		return err
	}
	p.files.put(File{Path: p.node.Path(crioAuthFile), Text: string(content), Secret: true})
	return nil
}

// setCRIO sets a key of [crio.image] in the file that CRI-O reads last. If the key has its value there
// already, the file is planned with no action of its own.
func (p *planner) setCRIO(config *runtimes.Config, key, value string, action Action) error {
	name := runtimes.CRIOFile
	if config.ReadsDropIns() {
		names, _ := p.node.List(runtimes.CRIODropIns)
		name = runtimes.CRIODropIns + "/" + lastDropInName(names, dropInSuffix)
	}
	before, exists, err := p.node.Read(name)
	if err != nil {
		return err
	}
	if !exists {
		before = crioHeading
	}
	after, err := setTOML(before, runtimes.CRIOImage(key), value)
	if err != nil {
		return runtimes.FileError(p.node.Path(name), err, "make crio.image a table")
	}
	if after == before {
		action = None
	}
	p.write(name, after, action)
	return nil
}

func setTOML(content string, path []string, value string) (string, error) {
	doc, err := tomldoc.Parse(content)
	if err != nil {
		return "", err
	}
	doc, err = doc.With(path, value)
	if err != nil {
		return "", err
	}
	return doc.Text(), nil
}
