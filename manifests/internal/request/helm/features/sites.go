package features

// This file finds the sites in a template's term.

import (
	"maps"
	"slices"
	"strings"
)

// Site is a place in a template that may name an image.
type Site struct {
	// Template is named as Helm names it. For a whole subchart it is the start of such names, and it is ""
	// if it is not known.
	Template string
	// words are the texts that the image's name may be made of. owner is the last "name" before the site.
	words []string
	owner string
}

// maxVisits is how often one term is searched for one site. Terms share their parts, so a variable that many
// conditions add to has too many ways through it.
const maxVisits = 8

type siteFinder struct {
	answers answers
	goals   []*Goal

	// These are of the template in hand. line is the site whose line has not ended, or nil.
	template string
	line     *Site
	lastName string
	visits   map[visit]int
}

type visit struct {
	term term
	line *Site
}

func goalsIn(outputs []output) []*Goal {
	f := &siteFinder{answers: answers{}}
	for _, out := range outputs {
		f.template = out.template
		f.line = nil
		f.visits = map[visit]int{}
		f.visit(out.term, out.included)
		if strings.HasSuffix(out.template, "/") {
			f.addGoal(&Site{Template: out.template}, out.included, nil)
		}
	}
	// A stand-in would only stand for the image itself, as in a list of the user's own containers.
	return slices.DeleteFunc(f.goals, func(goal *Goal) bool {
		return goal.HasStandIn && !slices.ContainsFunc(goal.words, plainName.MatchString)
	})
}

func (f *siteFinder) visit(t term, g *guard) {
	switch t := t.(type) {
	case *constant:
		text, _ := t.value.(string)
		f.visitText(text, g)
	case *fileContent:
		f.visitText(string(t.data), g)
	case *value:
		f.visitValue(t, g)
	case *branch:
		f.visitBranch(t, g)
	case *sequence:
		f.visitAll(t, t.parts, g)
	case *dict:
		var entries []term
		for _, key := range slices.Sorted(maps.Keys(t.entries)) {
			entries = append(entries, t.entries[key])
		}
		f.visitAll(t, entries, g)
	}
}

func (f *siteFinder) mayVisit(t term) bool {
	f.visits[visit{t, f.line}]++
	return f.visits[visit{t, f.line}] <= maxVisits
}

func (f *siteFinder) visitAll(whole term, parts []term, g *guard) {
	if !f.mayVisit(whole) {
		return
	}
	for _, part := range parts {
		f.visit(part, g)
	}
}

func (f *siteFinder) visitBranch(b *branch, g *guard) {
	if !f.mayVisit(b) {
		return
	}
	// "{{- if" takes away the end of the line before it, and each side brings its own.
	if f.line != nil && startsLine(b) {
		f.line = nil
	}
	before := f.line
	f.visitSide(b.then, g.and(b.condition, true))
	afterThen := f.line
	f.line = before
	f.visitSide(b.otherwise, g.and(b.condition, false))
	if f.line == before {
		f.line = afterThen
	}
}

// visitSide makes a goal of each side of a branch within an image's line, since each gives another name.
func (f *siteFinder) visitSide(t term, g *guard) {
	if f.line != nil {
		f.addGoal(f.line, g, nil)
	}
	f.visit(t, g)
}

func (f *siteFinder) visitValue(v *value, g *guard) {
	images := imagesBelow(v)
	names := plainNames(images)
	switch {
	case f.line != nil:
		f.line.words = append(append(f.line.words, printed(v.current)), names...)
		f.addGoal(f.line, g, names)
		// A value such as "flavor" gives another image for each of its choices.
		for _, choice := range v.choices {
			f.addGoal(f.line, g.and(&check{v, equals(choice)}, true), nil)
		}
	case len(images) > 0:
		f.addGoal(&Site{Template: f.template, owner: f.lastName, words: names}, g, names)
	}
}

// addGoal adds none for a site that the present values reach, or that no values do.
func (f *siteFinder) addGoal(site *Site, g *guard, names []string) {
	ways := f.answers.past(g)
	if len(ways) == 0 {
		return
	}
	if goal := newGoal(site, ways[0].needs, names); goal != nil {
		f.goals = append(f.goals, goal)
	}
}
