package features

import (
	"cmp"
	"slices"
	"strings"
)

// Plan is some goals that one rendering reaches.
type Plan struct {
	Goals []*Goal
	needs needs
	// hasTextItems is set if its stand-ins for lists hold a text, and not a map.
	hasTextItems bool
}

// Combine returns few plans that have all the goals among them.
func Combine(goals []*Goal) []*Plan {
	var plans []*Plan
	for _, goal := range goals {
		at := slices.IndexFunc(plans, func(p *Plan) bool { return p.admits(goal) })
		if at < 0 {
			at = len(plans)
			plans = append(plans, &Plan{})
		}
		plans[at].Goals = append(plans[at].Goals, goal)
		plans[at].needs = plans[at].needs.with(goal.needs)
	}
	return plans
}

// admits keeps the goals with stand-ins apart, since those often break a rendering.
func (p *Plan) admits(goal *Goal) bool {
	if goal.HasStandIn != p.Goals[0].HasStandIn {
		return false
	}
	_, canBeMet := p.needs.about(goal.needs).with(goal.needs).meet()
	return canBeMet
}

// WithTextItems returns the other way to fill the plan's lists, or nil if it fills none.
func (p *Plan) WithTextItems() *Plan {
	if settings, _ := p.Settings(); !slices.ContainsFunc(settings, Setting.isStandInList) {
		return nil
	}
	return &Plan{Goals: p.Goals, needs: p.needs, hasTextItems: true}
}

// IsFor reports whether one of the goals is in a template.
func (p *Plan) IsFor(template string) bool {
	return slices.ContainsFunc(p.Goals, func(goal *Goal) bool { return goal.Template == template })
}

// Settings returns the values to change, and whether the release is to be an upgrade.
func (p *Plan) Settings() (settings []Setting, upgrade bool) {
	all, _ := p.needs.meet()
	settings = slices.DeleteFunc(slices.Clone(all), func(s Setting) bool { return s.name == isUpgrade.name })
	for i, setting := range settings {
		if p.hasTextItems && setting.isStandInList() {
			settings[i].Value = []any{StandIn}
		}
	}
	return settings, len(settings) < len(all)
}

// SwitchesFor returns those of the plan's switches that bring out an image in a template. place says where the image
// stands there, such as the name of its container.
func (p *Plan) SwitchesFor(template, image, place string) string {
	var site *Site
	best := -1
	for _, goal := range p.Goals {
		if likeness := goal.likeness(template, image, place); likeness > best {
			site, best = goal.Site, likeness
		}
	}
	var all needs
	for _, goal := range p.Goals {
		if site == nil || goal.Site == site {
			all = all.with(goal.needs)
		}
	}
	settings, _ := all.meet()
	return describe(settings)
}

// likeness is higher the more speaks for the site as that of an image. It is negative for another template's site.
func (s *Site) likeness(template, image, place string) int {
	if !strings.HasPrefix(template, s.Template) {
		return -1
	}
	likeness := len(s.Template)
	for _, word := range slices.Compact(slices.Sorted(slices.Values(s.words))) {
		if strings.Contains(image, word) {
			likeness += len(word)
		}
	}
	if s.owner != "" && strings.Contains(place, `"`+s.owner+`"`) {
		likeness += len(image)
	}
	return likeness
}

// Split returns smaller sets of some goals that have failed, to be tried apart. It returns none if they all take the
// same switches, and had the plan to themselves.
func (p *Plan) Split(failed []*Goal) [][]*Goal {
	if len(failed) < len(p.Goals) {
		return [][]*Goal{failed}
	}
	sorted := slices.SortedStableFunc(slices.Values(failed), func(a, b *Goal) int {
		return cmp.Or(len(a.settings)-len(b.settings), strings.Compare(a.Switches, b.Switches))
	})
	var starts []int
	for i := 1; i < len(sorted); i++ {
		if sorted[i].Switches != sorted[i-1].Switches {
			starts = append(starts, i)
		}
	}
	if len(starts) == 0 {
		return nil
	}
	middle := starts[len(starts)/2]
	return [][]*Goal{sorted[:middle], sorted[middle:]}
}
