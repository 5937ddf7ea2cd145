package features

// This file finds the images among the values.

import (
	"regexp"
	"slices"
	"strings"
)

func spareGoals(values *value) []*Goal {
	var goals []*Goal
	for _, v := range imagesBelow(values) {
		names := plainNames([]*value{v})
		if goal := newGoal(&Site{words: names}, switchesAbove(v), names); goal != nil {
			goals = append(goals, goal)
		}
	}
	return goals
}

// plainNames returns those of some values that are a name and nothing else.
func plainNames(values []*value) []string {
	var names []string
	for _, v := range values {
		if name := printed(v.current); plainName.MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}

func switchesAbove(v *value) needs {
	var all needs
	for above := v.parent; above != nil; above = above.parent {
		if enabled := above.at("enabled"); enabled.isBool() {
			all = append(all, need{enabled, truth, true})
		}
	}
	slices.Reverse(all)
	return all
}

var (
	imageKey  = regexp.MustCompile(`(?:image|imagename|repository|repo)$`)
	plainName = regexp.MustCompile(`^[a-z0-9][\w./-]*(?::[\w][\w./-]*)*(?:@sha256:\w+)?$`)
)

// imagesBelow returns the strings at or below a value that may name an image.
func imagesBelow(v *value) []*value {
	if text, isText := v.current.(string); isText {
		if v.mayNameImage(text) {
			return []*value{v}
		}
		return nil
	}
	var images []*value
	for _, item := range v.items() {
		images = append(images, imagesBelow(item)...)
	}
	return images
}

func (v *value) mayNameImage(text string) bool {
	isNameOfImage := v.key() == "name" && strings.HasSuffix(v.parent.key(), "image")
	if text != "" && (isNameOfImage || imageKey.MatchString(v.key())) {
		return true
	}
	for line := range strings.Lines(text) {
		if strings.ContainsAny(line, ":=") && mayNameImage(line) {
			return true
		}
	}
	return false
}
