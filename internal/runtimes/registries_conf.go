package runtimes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/tomldoc"
)

// Where CRI-O, Podman and skopeo find their rules for registries.
const (
	RegistriesFile    = "/etc/containers/registries.conf"
	RegistriesDropIns = "/etc/containers/registries.conf.d"
	RegistriesCerts   = "/etc/containers/certs.d"

	// CRI-O runs as root, and so heeds root's own files.
	rootContainers        = "/root/.config/containers"
	rootRegistriesFile    = rootContainers + "/registries.conf"
	rootRegistriesDropIns = rootRegistriesFile + ".d"
)

// Registries is the content of one registries.conf, or of all of them together.
type Registries struct {
	Rules   []Rule            `toml:"registry"`
	Aliases map[string]string `toml:"aliases"`
	Search  []string          `toml:"unqualified-search-registries"`
	// ShortNameMode is only checked. CRI-O has a setting of its own.
	ShortNameMode string    `toml:"short-name-mode"`
	Warnings      []Warning `toml:"-"`
}

// Rule is a [[registry]] table.
type Rule struct {
	Prefix     string   `toml:"prefix"`
	Location   string   `toml:"location"`
	Insecure   bool     `toml:"insecure"`
	Blocked    bool     `toml:"blocked"`
	DigestOnly bool     `toml:"mirror-by-digest-only"`
	PullFrom   string   `toml:"pull-from-mirror"` // which is a mistake here
	Mirrors    []Mirror `toml:"mirror"`
	File       string   `toml:"-"`
}

func (r Rule) prefix() string { return strings.TrimRight(cmp.Or(r.Prefix, r.Location), "/") }

// Mirror is a [[registry.mirror]] table.
type Mirror struct {
	Location string `toml:"location"`
	Insecure bool   `toml:"insecure"`
	PullFrom string `toml:"pull-from-mirror"`
}

// The values of Mirror.PullFrom that limit a mirror.
const (
	PullDigestOnly = "digest-only"
	PullTagOnly    = "tag-only"
)

// Registries reads registries.conf and its drop-ins: all of them if keep is nil, or else those that it keeps.
func (n Node) Registries(keep func(name string) bool) (*Registries, error) {
	all := &Registries{Aliases: map[string]string{}}
	if n.Has(rootRegistriesFile) {
		all.Warnings = append(all.Warnings, Warning{
			Kind: Unread, File: n.Path(rootRegistriesFile),
			Message: "CRI-O reads this file in place of the rules in /etc/containers",
			Hint:    "move its rules to " + RegistriesDropIns,
		})
	}
	for _, name := range n.registriesFiles() {
		if keep != nil && !keep(name) {
			continue
		}
		file, err := n.readRegistries(name)
		if err != nil {
			return nil, err
		}
		all.merge(file, n.Path(name))
	}
	return all, nil
}

// registriesFiles returns the files that CRI-O reads, in order.
func (n Node) registriesFiles() []string {
	names := []string{rootRegistriesFile}
	if !n.Has(rootRegistriesFile) {
		names = append([]string{RegistriesFile}, n.dropIns(RegistriesDropIns, ".conf")...)
	}
	return append(names, n.dropIns(rootRegistriesDropIns, ".conf")...)
}

// LastRegistriesDropIns returns the folder in which a drop-in beats all the rules that CRI-O has.
func (n Node) LastRegistriesDropIns() string {
	if n.Has(rootRegistriesFile) || len(n.dropIns(rootRegistriesDropIns, ".conf")) > 0 {
		return rootRegistriesDropIns
	}
	return RegistriesDropIns
}

func (n Node) readRegistries(name string) (*Registries, error) {
	const fix = "correct it; CRI-O does not start with this file"
	content, _, err := n.Read(name)
	if err != nil {
		return nil, err
	}
	doc, err := tomldoc.Parse(content)
	if err != nil {
		return nil, FileError(n.Path(name), err, fix)
	}
	file := &Registries{}
	if err := doc.Decode(file); err != nil {
		return nil, FileError(n.Path(name), err, fix)
	}

	legacy := readLegacyRegistries(doc)
	if err := cmp.Or(file.check(), legacy.check()); err != nil {
		return nil, FileError(n.Path(name), err, fix)
	}
	if legacy.isEmpty() {
		return file, nil
	}
	isDropIn := name != RegistriesFile && name != rootRegistriesFile
	if isDropIn || !file.isEmpty() {
		file.Warnings = append(file.Warnings, Warning{
			Kind: Broken, File: n.Path(name), Line: doc.Line("registries"),
			Message: "CRI-O does not start when the old [registries.*] tables are in a drop-in, " +
				"or share a file with the new format",
			Hint: "write the file in the new format, or move its [[registry]] tables to " + RegistriesDropIns,
		})
	}
	file.Search = append(file.Search, legacy.Search...)
	file.Rules = append(file.Rules, legacy.Rules...)
	return file, nil
}

// readLegacyRegistries converts the [registries.*] tables of the old format.
func readLegacyRegistries(doc *tomldoc.Document) *Registries {
	insecure := doc.List("registries", "insecure", "registries")
	blocked := doc.List("registries", "block", "registries")
	legacy := &Registries{Search: doc.List("registries", "search", "registries")}
	for _, host := range slices.Concat(insecure, blocked) {
		legacy.Rules = append(legacy.Rules, Rule{
			Location: host,
			Insecure: slices.Contains(insecure, host),
			Blocked:  slices.Contains(blocked, host),
		})
	}
	return legacy
}

// isEmpty reports whether there are neither rules nor registries to search.
func (r *Registries) isEmpty() bool { return len(r.Rules) == 0 && len(r.Search) == 0 }

// merge adds the file at path, whose settings beat the earlier ones.
func (r *Registries) merge(file *Registries, path string) {
	seen := map[string]bool{}
	for _, rule := range file.Rules {
		rule.Prefix = rule.prefix()
		// Within a file, the first rule for a prefix counts.
		if seen[rule.Prefix] {
			continue
		}
		seen[rule.Prefix] = true
		rule.Location = strings.TrimRight(rule.Location, "/")
		rule.File = path
		r.Set(rule)
	}
	maps.Copy(r.Aliases, file.Aliases)
	if file.Search != nil {
		r.Search = file.Search
	}
	r.Warnings = append(r.Warnings, file.Warnings...)
}

// Set adds a rule, which replaces one with the same prefix whole.
func (r *Registries) Set(rule Rule) {
	hasSamePrefix := func(other Rule) bool { return other.Prefix == rule.Prefix }
	r.Rules = slices.DeleteFunc(r.Rules, hasSamePrefix)
	r.Rules = append(r.Rules, rule)
}

// Match returns the rule with the longest prefix that covers name, and the part of name after that prefix.
func (r *Registries) Match(name string) (rule Rule, rest string, ok bool) {
	var longest Rule
	for _, candidate := range r.Rules {
		if _, covers := candidate.cutPrefix(name); covers && len(candidate.Prefix) > len(longest.Prefix) {
			longest = candidate
		}
	}
	if longest.Prefix == "" {
		return Rule{}, "", false
	}
	rest, _ = longest.cutPrefix(name)
	return longest, rest, true
}

// cutPrefix returns the part of name after the rule's prefix, and whether the rule covers name.
func (r Rule) cutPrefix(name string) (rest string, covers bool) {
	if domain, isWildcard := strings.CutPrefix(r.Prefix, "*"); isWildcard {
		host := beforeAny(name, ":/")
		return name[len(host):], strings.HasSuffix(host, domain)
	}
	rest, hasPrefix := strings.CutPrefix(name, r.Prefix)
	// A prefix ends at a colon too, so the rule for a host also catches that host's other ports.
	atBoundary := rest == "" || strings.ContainsAny(rest[:1], "/:@")
	return rest, hasPrefix && atBoundary
}

// beforeAny returns name up to the first of the separators, or all of it.
func beforeAny(name, separators string) string {
	if i := strings.IndexAny(name, separators); i >= 0 {
		return name[:i]
	}
	return name
}
