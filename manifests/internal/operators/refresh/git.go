package main

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// firstDay is that of the oldest releases to read. It stays as it is, so that a refresh drops no release.
	firstDay  = "2024-06-01"
	usualTags = `v?(\d+\.\d+\.\d+)`
)

// clone is the folder of a Git repository, which may be bare.
type clone string

type release struct{ tag, version string }

func (c clone) git(args ...string) (string, error) {
	out, err := exec.Command("git", append([]string{"-C", string(c)}, args...)...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if len(exit.Stderr) == 0 {
			return "", nil // this is how grep says that nothing matches
		}
		return "", fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(string(exit.Stderr)))
	}
	return string(out), err
}

// releases returns those since firstDay, oldest version first. Of a project that has been quiet, it returns the last.
func (c clone) releases(tags string) ([]release, error) {
	pattern, err := regexp.Compile("^" + cmp.Or(tags, usualTags) + "$")
	if err != nil {
		return nil, err
	}
	out, err := c.git("for-each-ref", "--sort=-creatordate", "--format=%(creatordate:short) %(refname:strip=2)",
		"refs/tags")
	if err != nil {
		return nil, err
	}
	var releases []release
	for line := range strings.Lines(out) {
		day, tag, _ := strings.Cut(strings.TrimSpace(line), " ")
		match := pattern.FindStringSubmatch(tag)
		if match != nil && (day >= firstDay || len(releases) == 0) {
			releases = append(releases, release{tag: tag, version: match[1]})
		}
	}
	if len(releases) == 0 {
		return nil, fmt.Errorf("%s has no tag that matches %s", c, pattern)
	}
	slices.SortFunc(releases, func(a, b release) int { return slices.Compare(a.numbers(), b.numbers()) })
	return slices.CompactFunc(releases, func(a, b release) bool { return a.version == b.version }), nil
}

var number = regexp.MustCompile(`\d+`)

func (r release) numbers() []int {
	var numbers []int
	for _, digits := range number.FindAllString(r.version, -1) {
		n, _ := strconv.Atoi(digits)
		numbers = append(numbers, n)
	}
	return numbers
}

// files returns the text of each file at a tag that some paths match, without its lines of comment.
func (c clone) files(tag string, paths ...string) (map[string]string, error) {
	args := []string{"grep", "-z", "-I", "-v", "-E", "^[[:space:]]*(//|#)", "refs/tags/" + tag, "--"}
	out, err := c.git(append(args, paths...)...)
	texts := map[string]string{}
	for line := range strings.Lines(out) {
		place, text, _ := strings.Cut(line, "\x00")
		_, name, _ := strings.Cut(place, ":")
		texts[name] += text
	}
	return texts, err
}
