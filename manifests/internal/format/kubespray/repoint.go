package kubespray

import (
	"maps"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/request/distro"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// homeImage is in every list. Under this name, it shows that the list was made with the default registries.
const homeImage = "registry.k8s.io/cpa/*"

// Repoint implements source.Place.
func (c *cluster) Repoint(moves []*source.Move, edits *source.Edits) error {
	home := c.inventory.Home(ansible.All, append(slices.Sorted(maps.Keys(registries)), "registry_host")...)
	if c.env.Mapping == nil || c.env.Mapping.Layout() == ref.LayoutFlat || home == nil {
		edits.Gapf(record.GapNotRepointed, c.main.Whole(), "kubespray's registries, such as %s, are not set", kubeRepo).
			WithFix("name the inventory's file of hosts, and use --layout host or path")
		for _, move := range moves {
			move.To = move.Ref
		}
		return nil
	}
	w := &writer{cluster: c, edits: edits, home: home, written: map[*ansible.Variable]bool{}, added: map[string]bool{}}
	changed := map[*ansible.Host]map[string]string{}
	for _, host := range c.hosts {
		changed[host] = w.repointHost(host)
	}
	for _, move := range moves {
		r := c.repositories[move.Finding]
		name, _ := render(r.template, r.host, changed[r.host]) // it has rendered before
		move.Unpinned(edits)
		if to, err := ref.Parse(name); err == nil {
			move.To.Host = to.Host
			move.To.Path = to.Path
		}
	}
	return nil
}

// writer sets each variable once, however many hosts share it.
type writer struct {
	*cluster
	edits   *source.Edits
	home    *ansible.Scope
	written map[*ansible.Variable]bool
	added   map[string]bool
}

// repointHost sets the registries, and then each repository that does not follow from them. It returns the new values.
func (w *writer) repointHost(host *ansible.Host) map[string]string {
	changed := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(registries)) {
		current, _ := render(expression(name), host, nil) // one that does not render is replaced
		changed[name], _ = w.env.Mapping.Prefix(w.upstream(name, current))
		if changed[name] != current {
			w.set(host, name, changed[name])
		}
	}
	for _, name := range host.Names() {
		if strings.HasSuffix(name, repoSuffix) && registries[name] == "" {
			w.repointRepository(host, name, changed)
		}
	}
	return changed
}

func (w *writer) upstream(name, current string) string {
	return distro.Upstream(w.env, current, registries[name], homeImage)
}

func (w *writer) repointRepository(host *ansible.Host, name string, changed map[string]string) {
	current, err := render(expression(name), host, nil)
	if err != nil {
		variable := host.Variable(name)
		w.edits.Gapf(record.GapNotRepointed, variable.File.Origin(variable.Line, "", ""),
			"%s is left alone, since %s", name, err).
			WithFix("if it does not start with one of kubespray's registries, set it by hand; then accept this gap")
		return
	}
	if follows, _ := render(expression(name), host, changed); follows != current {
		return
	}
	if image, err := ref.Parse(current); err == nil && name != kubeadmRepo {
		current = image.Repository() // with Docker Hub's host, which may be left out
	}
	changed[name], _ = w.env.Mapping.Prefix(current)
	if changed[name] != current {
		w.set(host, name, changed[name])
	}
}

func (w *writer) set(host *ansible.Host, name, value string) {
	variable := host.Variable(name)
	if variable == nil && !w.added[name] {
		w.added[name] = true
		w.home.Add(w.edits, name, value)
	}
	if variable != nil && !w.written[variable] {
		w.written[variable] = true
		variable.Set(w.edits, value)
	}
}
