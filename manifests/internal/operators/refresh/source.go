package main

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/operators"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// source is the text of some files of one release.
type source struct{ text, version string }

func readRelease(operator *operators.Operator, repository clone, release release) ([]operators.Fact, error) {
	if operator.Product.Read != "" {
		return readProducts(operator, repository, release)
	}
	files, err := repository.files(release.tag, operator.Read...)
	if err != nil {
		return nil, err
	}
	s := source{version: release.version}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		s.text += files[name]
	}
	facts, err := s.images(operator, "")
	return append(facts, s.settings(operator)...), err
}

func readProducts(operator *operators.Operator, repository clone, release release) ([]operators.Fact, error) {
	files, err := repository.files(release.tag, operator.Product.Read)
	if err != nil {
		return nil, err
	}
	before, after, _ := strings.Cut(operator.Product.Read, "*")
	var all []operators.Fact
	for _, name := range slices.Sorted(maps.Keys(files)) {
		product := strings.TrimSuffix(strings.TrimPrefix(name, before), after)
		facts, err := source{text: files[name], version: release.version}.images(operator, product)
		if err != nil {
			return nil, err
		}
		all = append(all, facts...)
	}
	return all, nil
}

func (s source) images(operator *operators.Operator, product string) ([]operators.Fact, error) {
	var facts []operators.Fact
	for _, image := range operator.Images {
		text, found := s.pinned(image)
		if !found || !image.IsIn(s.version) {
			continue
		}
		name, err := ref.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s in %s: %w", image.Name, s.version, err)
		}
		facts = append(facts, operators.Fact{Name: image.Name, Image: name.String(), Product: product})
	}
	return facts, nil
}

// settings returns the variables and flags that the source mentions, so that a rewrite sets none that it would ignore.
func (s source) settings(operator *operators.Operator) []operators.Fact {
	var facts []operators.Fact
	for _, image := range operator.Images {
		for _, setting := range containerSettings(image) {
			if strings.Contains(s.text, strings.TrimLeft(setting, "$-")) {
				facts = append(facts, operators.Fact{Name: setting})
			}
		}
	}
	return facts
}

func containerSettings(image *operators.Image) []string {
	var names []string
	for _, settings := range image.Set.Lists() {
		for _, setting := range *settings {
			if setting.OnContainer() {
				names = append(names, string(setting))
			}
		}
	}
	return names
}

// pinned returns the first of an image's templates that the source can fill.
func (s source) pinned(image *operators.Image) (string, bool) {
	var groups []string
	if image.Pattern != "" {
		groups = regexp.MustCompile(image.Pattern).FindStringSubmatch(s.text)
	}
	for _, template := range image.Pinned {
		text := s.fill(strings.ReplaceAll(template, "{version}", s.version), groups)
		if !strings.Contains(text, notFound) {
			return strings.Replace(text, ":sha256:", "@sha256:", 1), true
		}
	}
	return "", false
}

// notFound stands for a constant that the source lacks. No image's name holds it.
const notFound = "?"

func (s source) fill(template string, groups []string) string {
	return os.Expand(template, func(name string) string {
		group, err := strconv.Atoi(name)
		switch {
		case err != nil:
			return s.fill(s.constant(name), nil) // one constant may be made of another
		case group < len(groups):
			return groups[group]
		}
		return notFound
	})
}

// assignment is what follows a constant's name in Go, Python, YAML, a list of NAME=VALUE or a table in Markdown.
// Its group is the value. A bare word after = and a space is code, and no value.
const assignment = `"?(?:\s*(?:string\s*)?:?=\s*"([^"\s]+)"|(?::| \|) +["` + "`" + `]?([\w$][^\s"` + "`" + `]*)|=(\S+))`

func (s source) constant(name string) string {
	match := regexp.MustCompile(`(?m)(?:^|[\s"])` + regexp.QuoteMeta(name) + assignment).FindStringSubmatch(s.text)
	if match == nil {
		return notFound
	}
	return strings.Join(match[1:], "")
}
