package runtimes

import (
	"fmt"

	"github.com/airgap-tools/airgap/internal/tomldoc"
)

// addContainerdWarnings warns of what the files say in vain, or say to the daemon's harm.
func (c *Config) addContainerdWarnings() {
	for _, file := range c.Files {
		c.checkVersion(file)
		c.checkCRIEnabled(file)
		c.checkVersion1Table(file)
		c.checkMisplacedSandbox(file)
		c.checkMisplacedConfigPath(file)
		c.checkSandboxOnContainerd1(file)
	}
	if len(c.HostFolders()) > 0 {
		c.checkLegacyMirrors()
		c.checkLegacyTLS()
		c.checkConfigPathList()
	}
	c.checkMirrorsWithDefaultPath()
	c.checkPauseName()
}

func (c *Config) checkVersion(file *File) {
	line := file.Doc.Line("version")
	first := firstContainerd[file.configVersion]
	if line > 0 && c.release.Before(first...) {
		c.warn(Warning{
			Kind: Broken, File: file.Path, Line: line,
			Message: fmt.Sprintf("containerd %s does not know version %d of this file, which came with %s",
				c.release, file.configVersion, first[:2]),
			Hint: "write the file for this containerd; 'containerd config default' prints a start",
		})
	}
	mayRefuse := !c.release.Before(2, 3) && !c.release.AtLeast(2, 3, 5)
	if file.configVersion > c.Version && mayRefuse {
		c.warn(Warning{
			Kind: Broken, File: file.Path, Line: line,
			Message: "containerd 2.3.0 to 2.3.4 do not start when an import has a higher version than " +
				c.Files[0].Path,
			Hint: fmt.Sprintf("write this file for version %d", c.Version),
		})
	}
}

func (c *Config) checkCRIEnabled(file *File) {
	for _, plugin := range file.Doc.List("disabled_plugins") {
		if isCRIPlugin(plugin) {
			c.warn(Warning{
				Kind: Broken, File: file.Path, Line: file.Doc.Line("disabled_plugins"),
				Message: "the CRI plugin is disabled, so no kubelet can use this containerd",
				Hint:    fmt.Sprintf("take %q out of disabled_plugins and restart containerd", plugin),
			})
		}
	}
}

// checkVersion1Table warns of a [plugins.cri] that this containerd refuses or drops.
func (c *Config) checkVersion1Table(file *File) {
	line := file.Doc.Line(criTable(1)...)
	if line == 0 {
		return
	}
	if file.configVersion > 1 && c.release.Before(2) {
		c.warn(Warning{
			Kind: Broken, File: file.Path, Line: line,
			Message: fmt.Sprintf("containerd does not start with [plugins.cri] in a version %d file",
				file.configVersion),
			Hint: fmt.Sprintf("call the table [%s]", tomldoc.Key(criTable(2)...)),
		})
	}
	cannotConvert := c.release.AtLeast(2) && c.release.Before(2, 3)
	if file.configVersion == 1 && cannotConvert {
		c.warn(Warning{
			Kind: Ignored, File: file.Path, Line: line,
			Message: fmt.Sprintf("containerd %s may drop the CRI settings of a version 1 file", c.release),
			Hint:    "write the file for version 2 or 3",
		})
	}
}

// checkSandboxOnContainerd1 warns of a sandbox image that only containerd 2 copes with.
func (c *Config) checkSandboxOnContainerd1(file *File) {
	setting, isSet := file.Doc.String(file.pathOf(Sandbox)...)
	if !isSet || !c.importsMayReplace() {
		return
	}
	if setting.Value == "" && c.Pause == nil {
		c.warn(Warning{
			Kind: Broken, File: file.Path, Line: setting.Line,
			Message: "the sandbox image is empty: containerd 1 starts no pod, and containerd 2 takes its default",
			Hint:    "name an image, or remove the line",
		})
		return
	}
	if last := c.lastWithCRITable(); !last.Has(Sandbox) {
		c.warn(Warning{
			Kind: Ignored, File: file.Path, Line: setting.Line,
			Message: fmt.Sprintf("containerd 1 drops this sandbox image, because %s replaces the whole CRI table",
				last.Path),
			Hint: "set it in that file too",
		})
	}
}

const migrationHint = "'airgap config containerd' moves it into hosts.toml files"

func (c *Config) checkLegacyMirrors() {
	mirrors := Registry("mirrors")
	for _, file := range c.filesDefining(mirrors) {
		if len(file.keysOf(mirrors)) > 0 {
			c.warn(Warning{
				Kind: Broken, File: file.Path, Line: file.lineOf(mirrors),
				Message: "the CRI plugin does not load when registry.mirrors is set together with config_path",
				Hint:    migrationHint,
			})
		}
	}
}

// checkMirrorsWithDefaultPath is for the two releases that give config_path its default beside mirrors too.
func (c *Config) checkMirrorsWithDefaultPath() {
	if c.release.AtLeast(2, 2) && c.release.Before(2, 2, 2) && !c.Has(ConfigPath) {
		c.checkLegacyMirrors()
	}
}

func (c *Config) checkLegacyTLS() {
	if !c.importsMayReplace() {
		return // this is containerd 2, which accepts it
	}
	configs := Registry("configs")
	for _, file := range c.filesDefining(configs) {
		for _, host := range file.keysOf(configs) {
			line := file.lineOf(Registry("configs", host, "tls"))
			if line == 0 {
				continue
			}
			c.warn(Warning{
				Kind: Broken, File: file.Path, Line: line,
				Message: "the CRI plugin of containerd 1 does not load " +
					"when registry.configs has tls together with config_path",
				Hint: migrationHint,
			})
		}
	}
}

func (c *Config) checkConfigPathList() {
	if !c.ignoresHostFolders() {
		return
	}
	setting := c.Setting(ConfigPath)
	c.warn(Warning{
		Kind: Ignored, File: setting.File, Line: setting.Line,
		Message: "containerd 2.1 and later take a list in config_path for one folder, and so find no hosts.toml",
		Hint:    "name one folder",
	})
}
