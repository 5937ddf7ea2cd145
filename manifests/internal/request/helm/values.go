package helm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const valuesHeader = "# Written by airgap rewrite."

// maxTries bounds the renderings for one image. The right value is nearly always the first.
const maxTries = 30

// setting is a value for one leaf of the values. Its path holds map keys and list indexes.
type setting struct {
	path  []any
	value any
}

// solver looks for the values that move a chart's images. No convention holds for every chart, so it
// tries likely settings and keeps each one that a rendering shows to help.
type solver struct {
	*release
	merged    map[string]any // the chart's and the user's values
	leaves    []leaf
	overrides map[string]any
	want      []*source.Move    // by finding; nil for one whose name does not matter
	now       []*source.Finding // what the overrides render to
}

// Proven implements source.Proven.
func (r *release) Proven() {}

// Repoint implements source.Place.
func (r *release) Repoint(moves []*source.Move, edits *source.Edits) error {
	merged, err := util.MergeValues(r.Chart, r.values)
	if err != nil {
		return err
	}
	s := &solver{release: r, merged: merged, overrides: r.earlier, now: r.findings, want: make([]*source.Move, len(r.findings))}
	for _, m := range moves {
		if !m.Likely || !m.Stays() {
			s.want[slices.Index(r.findings, m.Finding)] = m
		}
	}
	s.leaves = leavesOf(map[string]any(merged), nil, nil)
	for _, propose := range []func(i int) [][]setting{s.repositoryProposals, s.digestProposals} {
		for i, m := range s.want {
			if m != nil && s.now[i].Ref != m.To {
				proposals := propose(i)
				_ = slices.ContainsFunc(proposals[:min(len(proposals), maxTries)], s.try)
			}
		}
	}
	if err := r.env.Context.Err(); err != nil {
		return err
	}
	for i, m := range s.want {
		switch {
		case m == nil || s.now[i].Ref == m.To:
		case s.now[i].Ref.Repository() == m.To.Repository() && s.now[i].Ref.Digest == m.To.Digest:
			m.To = s.now[i].Ref
		case s.now[i].Ref.Repository() == m.To.Repository():
			m.Unpinned(edits)
		default:
			edits.Notef(source.Warning, "%s: no value of the chart moves %s\n  hint: install with 'airgap rewrite -' as the post-renderer, or point the nodes at the mirror with 'airgap config'", m.Origin, m.Ref)
			m.To = m.Ref
		}
	}
	for _, l := range leavesOf(r.set, nil, nil) {
		keys := mapKeys(l.path)
		if valueAt(s.overrides, keys) != nil {
			edits.Notef(source.Warning, "%s: helm lets --set win over a values file, so leave out the --set for %s when you install with this one", r.input.Path, strings.Trim(strings.ReplaceAll(fmt.Sprint(keys), " ", "."), "[]"))
		}
	}
	body, err := yaml.Marshal(s.overrides)
	header := fmt.Sprintf("%s It moves the images of the chart %q; give it to helm with -f, after your own values.\n# Write it again when the chart or your values change, since it may hold their tags.\n", valuesHeader, r.Name())
	edits.Created = append(edits.Created, source.Created{Input: r.output, Text: header + string(body)})
	return err
}

// try keeps the settings if they bring images nearer to their targets and give none a wrong name.
func (s *solver) try(settings []setting) bool {
	overrides, now, ok := s.renderWith(settings)
	if repairs := s.repairs(now); ok && len(repairs) > 0 {
		settings = slices.Concat(settings, repairs)
		overrides, now, ok = s.renderWith(settings)
	}
	if !ok || s.score(now) <= s.score(s.now) {
		return false
	}
	s.overrides, s.now = overrides, now
	for _, set := range settings {
		s.merged = with(s.merged, set.path, set.value).(map[string]any)
	}
	s.leaves = leavesOf(s.merged, nil, nil)
	return true
}

// insecureImages is what Bitnami's charts demand before they take an image from another registry.
var insecureImages = setting{[]any{"global", "security", "allowInsecureImages"}, true}

func (s *solver) renderWith(settings []setting) (overrides map[string]any, now []*source.Finding, ok bool) {
	overrides, merged := s.overrides, any(s.merged)
	for _, set := range settings {
		// Helm merges maps and replaces lists, so a change within a list takes the whole list along.
		merged = with(merged, set.path, set.value)
		keys := mapKeys(set.path)
		overrides = with(overrides, keys, valueAt(merged, keys)).(map[string]any)
	}
	found, err := s.render(loader.MergeMaps(s.values, overrides))
	if err != nil && strings.Contains(err.Error(), "allowInsecureImages") && valueAt(overrides, insecureImages.path) == nil {
		return s.renderWith(append(slices.Clone(settings), insecureImages))
	}
	if err != nil || len(found.Findings) != len(s.findings) {
		return nil, nil, false
	}
	return overrides, found.Findings, true
}

// score counts the repositories and digests that are as wanted. It is negative if any name is wrong.
func (s *solver) score(now []*source.Finding) int {
	score := 0
	for i, m := range s.want {
		switch {
		case m == nil:
		case isWrong(now[i].Ref, m):
			return -1
		case now[i].Ref.Repository() == m.To.Repository() && now[i].Ref.Digest == m.To.Digest:
			score += 2
		case now[i].Ref.Repository() == m.To.Repository():
			score++
		}
	}
	return score
}

func isWrong(r ref.Ref, m *source.Move) bool {
	pinnedOnly := r.Tag == "" && r.Digest == m.To.Digest // a chart may drop the tag once it has a digest
	return r.Repository() != m.Ref.Repository() && r.Repository() != m.To.Repository() ||
		r.Tag != m.Ref.Tag && !pinnedOnly || r.Digest != m.Ref.Digest && r.Digest != m.To.Digest
}

// with returns a copy of tree with a value at path. It shares all that is off the path.
func with(tree any, path []any, value any) any {
	if len(path) == 0 {
		return value
	}
	if i, index := path[0].(int); index {
		list := slices.Clone(tree.([]any))
		list[i] = with(list[i], path[1:], value)
		return list
	}
	old, _ := tree.(map[string]any)
	m := make(map[string]any, len(old)+1)
	maps.Copy(m, old)
	m[path[0].(string)] = with(m[path[0].(string)], path[1:], value)
	return m
}

// mapKeys returns the part of a path before its first list.
func mapKeys(path []any) []any {
	if i := slices.IndexFunc(path, func(step any) bool { _, index := step.(int); return index }); i >= 0 {
		return path[:i]
	}
	return path
}

func valueAt(tree any, keys []any) any {
	for _, key := range keys {
		m, _ := tree.(map[string]any)
		tree = m[key.(string)]
	}
	return tree
}
