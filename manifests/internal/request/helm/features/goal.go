package features

import (
	"slices"
	"strings"
)

// Goal is a site, and what the values must be for a rendering to reach it.
type Goal struct {
	*Site
	needs    needs
	settings []Setting
	// Names are the images, or their repositories, that the rendering should then hold. It may hold others.
	Names []string
	// Switches are the changes that it takes, as a user reads them.
	Switches string
	// HasStandIn is set if one of them is a value that only the user can give.
	HasStandIn bool
}

// newGoal returns nil if the needs are met.
func newGoal(site *Site, all needs, names []string) *Goal {
	settings, _ := all.meet()
	if len(settings) == 0 {
		return nil
	}
	return &Goal{
		Site:       site,
		needs:      all,
		settings:   settings,
		Names:      names,
		Switches:   describe(settings),
		HasStandIn: slices.ContainsFunc(settings, func(s Setting) bool { return isMadeUp(s.Value) }),
	}
}

// Includes reports whether the goal takes all the switches of another.
func (g *Goal) Includes(other *Goal) bool {
	return !slices.ContainsFunc(other.settings, func(theirs Setting) bool {
		return !slices.ContainsFunc(g.settings, func(own Setting) bool { return own.String() == theirs.String() })
	})
}

func describe(settings []Setting) string {
	var texts []string
	for _, setting := range settings {
		texts = append(texts, setting.String())
	}
	return strings.Join(texts, ", ")
}
