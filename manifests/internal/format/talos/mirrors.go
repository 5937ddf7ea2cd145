package talos

// This file writes mirror rules. Talos has no field for its pause image or Flannel, so no new name can move them.

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/request/distro"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// ownHosts have the images that are built into the releases.
var ownHosts = []string{"gcr.io", "ghcr.io", "registry.k8s.io"}

// mirrors is the place of the rules for ownHosts.
type mirrors struct {
	env    *source.Env
	file   *source.File
	config *yamldoc.Node
	// asPatch is set where config is Cluster API's recipe for a machine config.
	asPatch bool
}

type mirror struct {
	Endpoints    []string `yaml:"endpoints"`
	OverridePath bool     `yaml:"overridePath"`
}

// Repoint implements source.Place.
func (m *mirrors) Repoint(_ []*source.Move, edits *source.Edits) error {
	if m.env.Mapping == nil || !distro.CanEdit(m.file) {
		m.gap(edits, "this config cannot be given mirror rules here")
		return nil
	}
	rules := map[string]mirror{}
	for _, host := range ownHosts {
		prefix, isPrefix := m.env.Mapping.Prefix(host)
		if !isPrefix {
			m.gap(edits, "no mirror rule can follow the flat layout")
			return nil
		}
		site := m.env.Mapping.Host()
		endpoint := site + runtimes.APIPath + strings.TrimPrefix(prefix, site)
		if m.lacksRule(host, endpoint, edits) {
			rules[host] = mirror{Endpoints: []string{"https://" + endpoint}, OverridePath: true}
		}
	}
	return m.write(rules, edits)
}

// lacksRule reports whether the config has no rule for a host. One that leads elsewhere is the user's, and is a gap.
func (m *mirrors) lacksRule(host, endpoint string, edits *source.Edits) bool {
	existing := m.endpoints(host)
	isSite := func(url *yamldoc.Node) bool { return strings.HasSuffix(url.Value, "://"+endpoint) }
	if len(existing) > 0 && !slices.ContainsFunc(existing, isSite) {
		m.gap(edits, "the mirror rule for "+host+" does not have the endpoint https://"+endpoint)
	}
	return len(existing) == 0
}

// endpoints returns those that a host has: in the config, in its patches, or in a RegistryMirrorConfig.
func (m *mirrors) endpoints(host string) []*yamldoc.Node {
	documents, _ := m.file.Documents()
	documents = append(documents, m.config)
	for _, patch := range m.config.Get("strategicPatches").Items() {
		roots, _ := patch.Nested() // one that does not parse has no rules
		documents = append(documents, roots...)
	}
	var urls []*yamldoc.Node
	for _, root := range documents {
		urls = append(urls, root.Get("machine", "registries", "mirrors", host, "endpoints").Items()...)
		if root.Text("kind") != "RegistryMirrorConfig" || root.Text("name") != host {
			continue
		}
		for _, endpoint := range root.Get("endpoints").Items() {
			if url := endpoint.Get("url"); url != nil {
				urls = append(urls, url)
			}
		}
	}
	return urls
}

func (m *mirrors) write(rules map[string]mirror, edits *source.Edits) error {
	if len(rules) == 0 {
		return nil
	}
	edits.Notef(source.Info, "%s: the new mirror rules use HTTPS; put the registry's CA and login in "+
		"machine.registries.config", m.file.At(0))
	if m.asPatch {
		type tree = map[string]any
		patch, err := yaml.Marshal(tree{"machine": tree{"registries": tree{"mirrors": rules}}})
		edits.YAML(m.file).Append(m.config, string(patch), "strategicPatches")
		return err
	}
	for _, host := range ownHosts {
		if rule, isNew := rules[host]; isNew {
			edits.YAML(m.file).Put(m.config, rule, "machine", "registries", "mirrors", host)
		}
	}
	return nil
}

func (m *mirrors) gap(edits *source.Edits, cause string) {
	edits.Gapf(record.GapNotRepointed, m.file.Origin(m.config.Line(), "", ""),
		"Talos may still pull its own images from outside, since %s", cause).
		WithFix("set machine.registries.mirrors by hand, with overridePath; if it is right as it is, accept this gap")
}
