package preflight

// This file reads each runtime's files into one form, and reports the traps in them.

import (
	"cmp"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// pullRules are how a runtime pulls, by its files.
type pullRules struct {
	// pause is the setting that names the pause image. If it is nil, one of defaultPauses applies.
	pause         *runtimes.Setting
	defaultPauses []runtimes.Default
	// qualify returns the image that the runtime takes a name to mean.
	qualify func(name string) (ref.Ref, error)
	// sources returns where the runtime asks for a pod's image, and pauseSources for the sandbox's own.
	sources      func(image ref.Ref) []runtimes.Source
	pauseSources func(image ref.Ref) []runtimes.Source
}

func (c *nodeChecker) readRules() (pullRules, error) {
	defaults, isNewer := runtimes.DefaultPause(c.runtimeName, c.node.Release)
	if isNewer {
		c.report.notef("%s %s is newer than this airgap knows, so its default pause image may be another",
			c.runtimeName, c.node.Release)
	}
	switch c.runtimeName {
	case runtimes.CRIO:
		return c.readCRIO(defaults)
	case runtimes.Containerd:
		return c.readContainerd(defaults)
	default:
		return c.readRancher(defaults)
	}
}

func (c *nodeChecker) readContainerd(defaults []runtimes.Default) (pullRules, error) {
	config, err := c.node.Containerd()
	if err != nil {
		return pullRules{}, err
	}
	c.addWarnings(config.Warnings)
	if c.node.Release == nil {
		defaults = runtimes.ContainerdDefaults(config.Version)
	}
	sources := func(image ref.Ref) []runtimes.Source {
		// A host's own file is read only when an image leads to it.
		found, warnings := c.node.ContainerdSources(config, image)
		c.addWarnings(warnings)
		return found
	}
	return pullRules{
		pause:         config.Pause,
		defaultPauses: defaults,
		qualify:       ref.Parse,
		sources:       sources,
		pauseSources:  sources,
	}, nil
}

// readRancher reads the files of k3s or RKE2.
func (c *nodeChecker) readRancher(defaults []runtimes.Default) (pullRules, error) {
	config, err := c.node.Rancher(c.runtimeName)
	if err != nil {
		return pullRules{}, err
	}
	sources := func(image ref.Ref) []runtimes.Source { return c.node.RancherSources(config, image) }
	return pullRules{
		pause:         config.Pause,
		defaultPauses: defaults,
		qualify:       ref.Parse,
		sources:       sources,
		pauseSources:  sources,
	}, nil
}

func (c *nodeChecker) readCRIO(defaults []runtimes.Default) (pullRules, error) {
	config, err := c.node.CRIO()
	if err != nil {
		return pullRules{}, err
	}
	registries, err := c.node.Registries(nil)
	if err != nil {
		return pullRules{}, err
	}
	c.addWarnings(config.Warnings)
	c.addWarnings(registries.Warnings)
	c.checkSignaturePolicy(config)

	crio := crioFiles{node: c.node, config: config, registries: registries}
	authFile := crio.setting("global_auth_file")
	pauseAuthFile := cmp.Or(crio.setting("pause_image_auth_file"), authFile)
	return pullRules{
		pause:         cmp.Or(c.node.CRIOPauseOption(), config.Pause),
		defaultPauses: defaults,
		qualify:       func(name string) (ref.Ref, error) { return c.node.Qualify(registries, name) },
		sources:       func(image ref.Ref) []runtimes.Source { return crio.sources(image, authFile) },
		pauseSources:  func(image ref.Ref) []runtimes.Source { return crio.sources(image, pauseAuthFile) },
	}, nil
}

// checkSignaturePolicy looks only at a live node, since a copy may have just some of its files.
func (c *nodeChecker) checkSignaturePolicy(config *runtimes.Config) {
	if !c.node.Live() || config.CRIOSetting("signature_policy") != nil {
		return
	}
	if c.node.Has("/etc/containers/policy.json") || c.node.Has("/etc/crio/policy.json") {
		return
	}
	c.report.add(Problem{
		Code:    RuntimeConfig,
		Message: "there is no /etc/containers/policy.json, and CRI-O pulls nothing without one",
		Fix: "install the containers-common package, " +
			`or write {"default": [{"type": "insecureAcceptAnything"}]} there`,
	})
}

// crioFiles are CRI-O's own settings, and the registries.conf that it shares with Podman.
type crioFiles struct {
	node       runtimes.Node
	config     *runtimes.Config
	registries *runtimes.Registries
}

// setting returns a value of the table crio.image, or "".
func (f crioFiles) setting(key string) string {
	if setting := f.config.CRIOSetting(key); setting != nil {
		return setting.Value
	}
	return ""
}

// sources returns where CRI-O asks for an image, with the logins in authFile, which may be "".
func (f crioFiles) sources(image ref.Ref, authFile string) []runtimes.Source {
	sources := f.node.CRIOSources(f.registries, image)
	for i := range sources {
		source := &sources[i]
		source.Login = f.login(authFile, source.Host+"/"+source.Repository())
		source.Insecure = source.Insecure || f.config.AllowsInsecure(source.Host)
		source.EitherScheme = source.Insecure
	}
	return sources
}

// login returns no login if the file cannot be read. A registry that wants one is then reported as refusing.
func (f crioFiles) login(authFile, repository string) runtimes.Login {
	if authFile == "" {
		return runtimes.Login{}
	}
	content, _, _ := f.node.Read(authFile)
	login, _ := runtimes.FindLogin(content, repository)
	return login
}

func (c *nodeChecker) addWarnings(warnings []runtimes.Warning) {
	for _, warning := range warnings {
		if warning.Kind == runtimes.Unread {
			c.report.notef("%s: %s", warning.Place(), warning.Message)
			continue
		}
		problem := Problem{
			Code:    RuntimeConfig,
			Message: warning.Message,
			Fix:     warning.Hint,
			Origins: []record.Origin{{File: warning.File, Line: warning.Line, Rule: string(warning.Kind)}},
		}
		if warning.Kind == runtimes.Backup {
			problem.Code = BackupFile
			problem.Message = warning.File + ": " + warning.Message
		}
		c.report.add(problem)
	}
}
