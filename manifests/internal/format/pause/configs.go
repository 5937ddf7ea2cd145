package pause

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// readConfigs lists the pause image of each configuration that the files are part of.
func (n *nodes) readConfigs(files []configFile) {
	configs := n.loadConfigs(files)
	for _, c := range configs {
		for _, warning := range c.Warnings {
			n.out.Notef(source.Warning, "%s: %s", warning.Place(), warning.Message).WithFix("%s", warning.Hint)
		}
		for _, file := range c.Files {
			if input := c.file(file.Path); input.DecodedFrom == nil {
				n.out.Read = append(n.out.Read, input)
			}
		}
		if n.choosesPause(c, configs) {
			n.listConfig(c)
		}
	}
}

// loadConfigs returns each configuration once, however many of its files are inputs.
func (n *nodes) loadConfigs(files []configFile) []*config {
	var configs []*config
	for _, file := range files {
		n.settled[file.runtime] = true
		if slices.ContainsFunc(configs, func(c *config) bool { return c.includes(file.file.Path) }) {
			continue
		}
		loaded, err := file.load(filesAround(file.file, files, n.env.Files), n.onlyVersion(file.runtime))
		if err != nil {
			n.out.Fail(err)
			continue
		}
		// A file that this one imports is no configuration of its own.
		configs = slices.DeleteFunc(configs, func(earlier *config) bool { return loaded.includes(earlier.path()) })
		if len(loaded.Files) > 0 {
			configs = append(configs, loaded)
		}
	}
	return configs
}

// onlyVersion returns a runtime's version if all nodes have the same.
func (n *nodes) onlyVersion(runtime string) version.Version {
	if versions := n.knownVersions(runtime); len(versions) == 1 {
		return versions[0]
	}
	return nil
}

// choosesPause reports whether it is c that decides its nodes' pause image. If not, it says why.
func (n *nodes) choosesPause(c *config, all []*config) bool {
	if c.isStrayDropIn(all) {
		n.out.Notef(source.Warning, "%s: no config imports this file, so containerd does not read it", c.path()).
			WithFix("add it to imports in config.toml, or name it alone")
		return false
	}
	others := c.othersOfItsRuntime(all)
	if flag := n.pauseFlagOf(c.Runtime); flag != nil && len(others) == 0 {
		n.out.Notef(source.Info,
			"%s: the flag there overrides the pause image of %s", flag.Origin, c.file(c.path()).Label())
		return false
	}
	// A default added to such a file would override the other file once both are on a node.
	if c.isNamedAsDropIn() && !c.setsPause() && slices.ContainsFunc(others, (*config).setsPause) {
		n.out.Notef(source.Info, "%s is taken for a drop-in that leaves the pause image to another file", c.path())
		return false
	}
	return true
}

func (n *nodes) pauseFlagOf(runtime string) *source.Finding {
	for _, finding := range n.findings() {
		if runtimeOf(finding) == runtime && finding.Origin.Rule == flagRule {
			return finding
		}
	}
	return nil
}

func (c *config) setsPause() bool { return c.Pause != nil }

var numbered = regexp.MustCompile(`^\d+[-_]`)

func (c *config) isNamedAsDropIn() bool { return numbered.MatchString(filepath.Base(c.path())) }

// isStrayDropIn reports whether c lies in a .d folder beside a config of containerd's that does not import it.
func (c *config) isStrayDropIn(all []*config) bool {
	folder := filepath.Dir(c.path())
	if c.Runtime != runtimes.Containerd || filepath.Ext(folder) != ".d" {
		return false
	}
	for _, other := range all {
		if other != c && filepath.Dir(other.path()) == filepath.Dir(folder) {
			return true
		}
	}
	return false
}

func (c *config) othersOfItsRuntime(all []*config) []*config {
	var others []*config
	for _, other := range all {
		if other != c && other.Runtime == c.Runtime {
			others = append(others, other)
		}
	}
	return others
}

// listConfig adds the image that a configuration sets, or the default that it leaves in force, or both
// where that depends on the runtime's version.
func (n *nodes) listConfig(c *config) {
	wholeFile := c.file(c.path()).Origin(0, "", "")
	if c.MaybeDefault {
		n.addDefaults(c.Runtime, wholeFile, c.Version)
		n.addSetting(c, c.Pause)
		return
	}
	if c.setsPause() && c.Pause.Value != "" {
		n.addSetting(c, c.Pause)
		if c.OtherPause != nil {
			n.addSetting(c, c.OtherPause)
		}
		return
	}
	if newest := n.addDefaults(c.Runtime, wholeFile, c.Version); newest != nil {
		n.setPlace(newest, c.file(c.path()), c)
	}
}

func (n *nodes) addSetting(c *config, setting *runtimes.Setting) {
	file := c.file(setting.File)
	image, err := ref.Parse(setting.Value)
	if err != nil {
		n.out.Errorf("%s: %w", file.At(setting.Line), err).WithFix("correct the pause image's name")
		return
	}
	key := setting.Path[len(setting.Path)-1]
	finding := newFinding(c.Runtime, image, file.Origin(setting.Line, configRule, key))
	finding.Spelling = setting.Value
	n.setPlace(finding, file, c)
	n.out.Add(finding)
}

// setPlace gives a finding its place in a file, or reports that no rewrite can change that.
func (n *nodes) setPlace(finding *source.Finding, file *source.File, place source.Place) {
	if file.Editable() {
		finding.Place = place
	} else if !n.env.IsInSite(finding.Ref) {
		n.out.Gapf(record.GapNotRepointed, finding.Origin,
			"the pause image is set in a file that rewrite cannot change").
			WithFix("set it where that file comes from")
	}
}
