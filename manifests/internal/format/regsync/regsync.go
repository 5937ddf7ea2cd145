// Package regsync reads the config of regclient's regsync. Only the sources count; the targets need not exist.
package regsync

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/request/wanted"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Format takes a document that has steps to sync.
func Format(env *source.Env) source.Format {
	read := func(file *source.File, root *yamldoc.Node, out *source.Found) bool {
		steps := root.Get("sync").Items()
		if !slices.ContainsFunc(steps, isStep) {
			return false
		}
		out.Sensitive = append(out.Sensitive, file)
		c := config{wanted.List{Tool: "regsync", Env: env, File: file, Out: out}}
		for _, step := range steps {
			c.readStep(step)
		}
		return true
	}
	return source.Format{Object: read}
}

func isStep(step *yamldoc.Node) bool {
	return step.Get("source") != nil && slices.Contains([]string{"image", "repository", "registry"}, step.Text("type"))
}

type config struct{ wanted.List }

func (c config) readStep(step *yamldoc.Node) {
	name := step.Text("source")
	switch {
	case strings.Contains(name, "://"):
		c.Unsupported(step, name+" is in no registry", "name that folder as an input")
	case step.Text("type") == "image":
		c.Image(name, step)
	case step.Text("type") == "repository":
		choice, err := choiceOf(step)
		if err != nil {
			c.Out.Errorf("%s: %w", c.At(step), err).WithFix("correct the step's tags")
			return
		}
		c.Tags(name, choice, step)
	default:
		c.Unsupported(step, "the repositories of "+name+" are not listed", "add a step for each one that you use")
	}
}

// filter is one set of tags. What is absent takes all.
type filter struct {
	Allow       []string `yaml:"allow"`
	Deny        []string `yaml:"deny"`
	SemverRange []string `yaml:"semverRange"`
}

// choiceOf returns the tags that any of a step's filters takes.
func choiceOf(step *yamldoc.Node) (wanted.Choice, error) {
	sets := step.Get("tagSets").Items()
	if !step.Get("tags").Empty() {
		sets = append(slices.Clone(sets), step.Get("tags"))
	}
	if len(sets) == 0 {
		return wanted.All, nil
	}
	var descriptions []string
	var tests []func(string) bool
	for _, set := range sets {
		var f filter
		if err := set.Decode(&f); err != nil {
			return wanted.Choice{}, err
		}
		test, err := f.compile()
		if err != nil {
			return wanted.Choice{}, err
		}
		tests = append(tests, test)
		descriptions = append(descriptions, fmt.Sprintf("allow %s deny %s within %s", f.Allow, f.Deny, f.SemverRange))
	}
	takes := func(tag string) bool {
		return slices.ContainsFunc(tests, func(test func(string) bool) bool { return test(tag) })
	}
	return wanted.Choice{Description: strings.Join(descriptions, ", or "), Takes: takes}, nil
}

func (f filter) compile() (func(tag string) bool, error) {
	var ranges []*semver.Constraints
	for _, text := range f.SemverRange {
		constraint, err := semver.NewConstraint(numbers.ReplaceAllStringFunc(text, withThreeNumbers))
		if err != nil {
			return nil, err
		}
		// To regsync, 1.2.3-alpine is a version like any other.
		constraint.IncludePrerelease = true
		ranges = append(ranges, constraint)
	}
	allowed, err := anyOf(f.Allow)
	if err != nil {
		return nil, err
	}
	denied, err := anyOf(f.Deny)
	return func(tag string) bool {
		isInRange := len(ranges) == 0 || wanted.Within(ranges...)(tag)
		return isInRange && (len(f.Allow) == 0 || allowed.MatchString(tag)) && !denied.MatchString(tag)
	}, err
}

var numbers = regexp.MustCompile(`\d[\w.+-]*`)

// withThreeNumbers writes 1.2 as 1.2.0, which is what it means to regsync. To the library it is any 1.2.x.
func withThreeNumbers(version string) string {
	if strings.ContainsAny(version, "-+") {
		return version
	}
	return version + strings.Repeat(".0", max(0, 2-strings.Count(version, ".")))
}

// anyOf anchors each pattern as regsync does, with no group around it. With no pattern, it matches no tag.
func anyOf(patterns []string) (*regexp.Regexp, error) {
	return regexp.Compile("(?:^" + strings.Join(patterns, "$)|(?:^") + "$)")
}
