package preflight

import (
	"cmp"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/ref"
)

func (c *nodeChecker) readCRIO(defaults []runtimes.Default) (pullRules, error) {
	config, err := c.node.CRIO()
	if err != nil {
		return pullRules{}, err
	}
	registries, err := c.node.Registries(nil)
	if err != nil {
		return pullRules{}, err
	}
	stores, err := c.node.SignatureStores()
	if err != nil {
		return pullRules{}, err
	}
	c.addWarnings(config.Warnings)
	c.addWarnings(registries.Warnings)

	crio := crioFiles{node: c.node, config: config, registries: registries}
	authFile := crio.setting("global_auth_file")
	pauseAuthFile := cmp.Or(crio.setting("pause_image_auth_file"), authFile)
	return pullRules{
		pause:         cmp.Or(c.node.CRIOPauseOption(), config.Pause),
		defaultPauses: defaults,
		qualify:       func(name string) (ref.Ref, error) { return c.node.Qualify(config, registries, name) },
		qualifyPause:  func(name string) (ref.Ref, error) { return c.node.QualifyPause(config, registries, name) },
		sources:       func(image ref.Ref) []runtimes.Source { return crio.sources(image, authFile) },
		pauseSources:  func(image ref.Ref) []runtimes.Source { return crio.sources(image, pauseAuthFile) },
		policy:        c.readPolicy(c.node.PolicyFile(config)),
		stores:        stores,
	}, nil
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
		source.Login = f.node.CRIOLogin(authFile, source.Host+"/"+source.Repository())
		source.Insecure = source.Insecure || f.config.AllowsInsecure(source.Host)
		source.EitherScheme = source.Insecure
	}
	return sources
}
