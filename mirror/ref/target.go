package ref

import (
	"errors"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
)

// Contains reports whether r is already a name in the site's registry.
func (m *Mapping) Contains(r Ref) bool { return m.contains(r.Repository()) }

func (m *Mapping) contains(name string) bool {
	if isBelow(name, m.registry) {
		return true
	}
	for _, rule := range m.overrides {
		if isBelow(name, rule.to) {
			return true
		}
	}
	return false
}

// IsOverridden reports whether an override says where r goes.
func (m *Mapping) IsOverridden(r Ref) bool {
	return slices.ContainsFunc(m.overrides, func(rule override) bool { return isBelow(r.Repository(), rule.from) })
}

// Target returns r's name in the site's registry, with the same tag and digest. A name that is there already stays.
func (m *Mapping) Target(r Ref) (Ref, error) {
	repository, _ := m.Prefix(r.Repository())
	target, ok := r.inRepository(repository)
	if !ok {
		return Ref{}, hint.Errorf(
			"%s would become %s, which is not a valid name (the limit is 255 characters)", r, repository,
		).WithFix("give it another name with --map %s=NAME", r.Repository())
	}
	return target, nil
}

// Chart returns a chart's short name in the site's registry: R/charts/NAME:TAG, or R/NAME:TAG in the flat layout.
func (m *Mapping) Chart(name, tag string) (Ref, error) {
	parent := m.registry + "/charts/"
	if m.layout == LayoutFlat {
		parent = m.registry + "/"
	}
	return Parse(parent + strings.ToLower(name) + ":" + tag)
}

// Prefix returns the target of a source HOST or HOST/PATH, to which the rest of a name can be appended.
// It reports false where the layout joins that rest on in another way. A longer override may still
// send some names elsewhere, so check the names that matter with Target.
func (m *Mapping) Prefix(source string) (string, bool) {
	if m.contains(source) {
		return source, true
	}
	for _, rule := range m.overrides {
		if rest, ok := below(source, rule.from); ok {
			return rule.to + rest, true
		}
	}
	host := hostOf(source)
	path := strings.TrimPrefix(source, host) // with its leading slash
	switch m.layout {
	case LayoutPath:
		return m.registry + path, true
	case LayoutFlat:
		return m.registry + "/" + HostPath(host) + strings.ReplaceAll(path, "/", "-"), false
	default:
		return m.registry + "/" + HostPath(host) + path, true
	}
}

// Check returns an error for every source that has no valid target, and for every target tag that two
// source repositories would share.
func (m *Mapping) Check(sources []Ref) error {
	var errs []error
	owners := map[Ref]Ref{} // the first source of each target tag
	for _, source := range slices.Compact(slices.SortedFunc(slices.Values(sources), Compare)) {
		target, err := m.Target(source)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		if target.Tag == "" || m.Contains(source) {
			continue
		}
		target.Digest = ""
		owner, taken := owners[target]
		if !taken {
			owners[target] = source
		} else if !strings.EqualFold(owner.Repository(), source.Repository()) {
			errs = append(errs, hint.Errorf("%s and %s would both become %s", owner, source, target).
				WithFix("use --layout host, or separate them with --map %s=NAME", source.Repository()))
		}
	}
	return errors.Join(errs...)
}
