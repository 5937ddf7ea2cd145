package kustomize

// This file looks into the configs of Kustomize's plugins. The built-in ones load paths as a kustomization does.

import (
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// pluginFields list configs. Each item is the configs themselves, a file of them, or a folder that builds them.
var pluginFields = []string{"generators", "transformers", "validators"}

// checkPlugins returns an error for an item of a kustomization whose configs would have Kustomize run a program,
// or go to the network.
func (d *disk) checkPlugins(file *source.File, key string, item *yamldoc.Node) error {
	if !slices.Contains(pluginFields, strings.ToLower(key)) {
		return nil
	}
	configs, _ := yamldoc.Parse(d.pluginConfigs(file, item.Value)) // the build reports what does not parse
	for _, config := range configs {
		if version := config.Text("apiVersion"); version != "" && version != konfig.BuiltinPluginApiVersion {
			return hint.Errorf("the kustomization is built without the plugin %s, since airgap runs none",
				config.Text("kind")).
				WithFix("if it adds or changes an image, name its output as an input; then accept this gap")
		}
		if address := findRemote(config, ""); address != nil {
			return hint.Errorf("%s is remote, and airgap fetches nothing for a plugin's config",
				redact.Address(withoutKey(address.Value))).
				WithFix("make a local copy with 'kustomize localize'")
		}
	}
	return nil
}

func (d *disk) pluginConfigs(file *source.File, item string) string {
	path := item
	if !filepath.IsAbs(path) {
		path = filepath.Join(source.Identity(file.Parent().Path), item)
	}
	switch {
	case source.IsFile(path):
		configs, _ := d.ReadFile(path) // the build reports a failure
		return string(configs)
	case source.Exists(path):
		return d.buildConfigs(source.Identity(path))
	default:
		return item
	}
}

// buildConfigs builds a folder on the side, since its own patches may set a config's path.
func (d *disk) buildConfigs(folder string) string {
	if slices.Contains(d.pluginFolders, folder) {
		return "" // the build reports the cycle
	}
	side := newDisk(d.ctx, d.kustomization, d.texts, nil)
	side.fetched = d.fetched
	side.pluginFolders = append(slices.Clone(d.pluginFolders), folder)
	resources, _ := run(side, folder) // the build reports a failure
	var configs []string
	for _, config := range resources {
		text, _, _ := textAndOrigin(config)
		configs = append(configs, text)
	}
	return strings.Join(configs, "---\n")
}
