package ref

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
)

// Layout says how a source name becomes a path in the site's registry.
type Layout string

// The layouts, with what each makes of registry.k8s.io/coredns/coredns under the registry R.
const (
	LayoutHost Layout = "host" // R/registry.k8s.io/coredns/coredns
	LayoutPath Layout = "path" // R/coredns/coredns
	LayoutFlat Layout = "flat" // R/registry.k8s.io-coredns-coredns
)

// Mapping gives each source image its name in the site's registry.
type Mapping struct {
	registry  string
	layout    Layout
	overrides []override // longest source first
}

// override sends the names below one prefix to another. Both prefixes start with their hosts.
type override struct{ from, to string }

// NewMapping returns the mapping into registry, which is HOST[:PORT][/PREFIX]. An empty layout is LayoutHost.
// Each override is FROM=TO: FROM is a source prefix that starts with its host, and TO is a path under
// the registry, or a full name on the registry's host.
func NewMapping(registry string, layout Layout, overrides ...string) (*Mapping, error) {
	if err := checkRegistry(registry); err != nil {
		return nil, err
	}
	m := &Mapping{registry: strings.TrimRight(registry, "/"), layout: cmp.Or(layout, LayoutHost)}
	if !slices.Contains([]Layout{LayoutHost, LayoutPath, LayoutFlat}, m.layout) {
		return nil, hint.Errorf("unknown layout %q", layout).WithFix("use host, path or flat")
	}
	for _, spec := range overrides {
		if err := m.addOverride(spec); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(m.overrides, longestSourceFirst)
	return m, nil
}

func longestSourceFirst(a, b override) int { return cmp.Compare(len(b.from), len(a.from)) }
func longestTargetFirst(a, b override) int { return cmp.Compare(len(b.to), len(a.to)) }

func checkRegistry(registry string) error {
	// This goes first and quotes nothing, since the name may hold a password.
	if strings.Contains(registry, "@") {
		return hint.Errorf("the registry has a login or a digest in its name").
			WithFix("write HOST[:PORT][/PREFIX], and give the login with --authfile")
	}
	trimmed := strings.TrimRight(registry, "/")
	if _, bare, hasScheme := strings.Cut(trimmed, "://"); hasScheme {
		return hint.Errorf("registry %q has a URL scheme", registry).
			WithFix("write %s, and add --plain-http if it has no TLS", bare)
	}
	if !isPrefix(trimmed) {
		return hint.Errorf("registry %q is not HOST[:PORT][/PREFIX]", registry).WithFix(
			"the host needs a dot or a port, or runtimes take it for a Docker Hub user; the prefix is in lower case")
	}
	return nil
}

func (m *Mapping) addOverride(spec string) error {
	from, to, hasTarget := strings.Cut(spec, "=")
	added := override{from: sourcePrefix(from), to: m.targetPrefix(to)}
	bothValid := isPrefix(added.from) && isPrefix(added.to)
	if !hasTarget || !bothValid {
		return hint.Errorf("--map %q is not FROM=TO", spec).WithFix(
			"FROM starts with the source's host and TO is a path in %s, as in docker.io/library=hub", m.registry)
	}
	for _, earlier := range m.overrides {
		if earlier.from == added.from && earlier.to != added.to {
			return hint.Errorf("--map gives %s two targets", added.from).WithFix("keep one of them")
		}
	}
	m.overrides = append(m.overrides, added)
	return nil
}

// sourcePrefix returns the FROM of an override in normal form.
func sourcePrefix(from string) string {
	from = strings.TrimRight(from, "/")
	if rest, ok := below(from, "index.docker.io"); ok {
		return "docker.io" + rest
	}
	return from
}

// targetPrefix returns the TO of an override as a full name.
func (m *Mapping) targetPrefix(to string) string {
	to = strings.Trim(to, "/")
	if isBelow(to, m.Host()) {
		return to
	}
	return strings.TrimRight(m.registry+"/"+to, "/")
}

// Registry returns HOST[:PORT][/PREFIX].
func (m *Mapping) Registry() string { return m.registry }

// Host returns the registry's HOST[:PORT].
func (m *Mapping) Host() string { return hostOf(m.registry) }

// Layout returns the layout of the names that no override covers.
func (m *Mapping) Layout() Layout { return m.layout }

// Overrides returns the overrides as NewMapping takes them.
func (m *Mapping) Overrides() []string {
	var specs []string
	for _, rule := range m.overrides {
		specs = append(specs, rule.from+"="+rule.to)
	}
	return specs
}

// SparseMark returns the name of a small artifact that load leaves to say that a right tag may lack platforms.
// Without it, every load and check would have to ask for the blobs of every index.
func (m *Mapping) SparseMark() Ref {
	mark, _ := Parse(m.registry + "/" + sparseMarkPath + ":loaded") // a valid prefix gives a valid name
	return mark
}
