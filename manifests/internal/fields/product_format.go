package fields

// This file reads product rules: those in rules.yaml, and the user's. docs/finding-images.md describes the format.

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

//go:embed rules.yaml
var builtInText string

var builtInRules = sync.OnceValues(func() ([]*rule, error) { return parseProductRules(builtInText) })

// Rules are product rules, as a file has them under its key "rules".
type Rules []*rule

// Match gives the values that an object must have, by path.
type Match map[string]globs

// rule is what is known of one product, and no general rule can know.
type rule struct {
	Name   string      `yaml:"name"`
	Match  Match       `yaml:"match"`
	Images []imageRule `yaml:"images"`
	// Ignore holds the paths that are not searched.
	Ignore []string `yaml:"ignore"`

	// Warn is the message of a gap, and may go on with fixMarker and a fix. Code is its kind, if not the usual one.
	Warn string         `yaml:"warn"`
	Code record.GapCode `yaml:"code"`
	// Unless holds globs of the images that close the gap.
	Unless []string `yaml:"unless"`
	// Runs limits the gap to objects with a container of such a repository.
	Runs globs `yaml:"runs"`
	// Lacks limits the gap to objects that nowhere hold this text.
	Lacks string `yaml:"lacks"`
}

const fixMarker = " hint: "

// imageRule says where a product's object names one image.
type imageRule struct {
	// Exactly one of these is set: the path of a whole reference, or that of a repository.
	Field      string `yaml:"field"`
	Repository string `yaml:"repository"`
	// Default is the repository that the operator uses when the path has no value.
	Default string `yaml:"default"`
	// Tag holds the paths that may give the tag. The first that has a value counts.
	Tag []string `yaml:"tag"`
	// AppendTag is set where the operator adds that tag to a Field that has none.
	AppendTag bool `yaml:"appendTag"`
	// PinnedIn is the entry of the catalogue of operators that has the tag for an object that gives none.
	PinnedIn string `yaml:"pinnedIn"`
}

func (r imageRule) fieldPath() string { return r.Field + r.Repository }

// globs is one pattern or a list of them.
type globs glob.Set

func (g *globs) UnmarshalYAML(n *yaml.Node) error {
	patterns := []string{n.Value}
	if n.Kind != yaml.ScalarNode {
		if err := n.Decode(&patterns); err != nil {
			return err
		}
	}
	*g = globs(glob.New(patterns...))
	return nil
}

func (g globs) match(s string) bool { return glob.Set(g).Match(s) }

// loadUsersRules returns the rules of the last file first.
func loadUsersRules(files []*source.File) (Rules, error) {
	var rules Rules
	for _, file := range files {
		own, err := parseProductRules(file.Text)
		if err != nil {
			return nil, hint.Errorf("%s: %w", file.Label(), err).
				WithFix("docs/finding-images.md describes the format of rules")
		}
		rules = overlay(own, rules)
	}
	return rules, nil
}

// overlay returns the newer rules, and then the older ones that none of them replaces.
func overlay(newer, older []*rule) []*rule {
	replaced := map[string]bool{}
	for _, r := range newer {
		replaced[r.Name] = true
	}
	all := slices.Clone(newer)
	for _, r := range older {
		if !replaced[r.Name] {
			all = append(all, r)
		}
	}
	return all
}

// libraryWording matches the parts of the YAML library's errors that mean nothing to a user.
// The library offers its findings in no other form than the message.
var libraryWording = anyOf(` in type fields\.\w+`, ` in type struct .*`, `^yaml: (unmarshal errors:\s*)?`)

// wrongShape matches the library's words for a value of the wrong kind, which name a Go type.
var wrongShape = regexp.MustCompile("cannot unmarshal !!\\w+ (?:`.*` )?into (\\[\\]|string|bool|record\\.)?.*")

// inPlainWords returns an error of the YAML library without the names of Go's types.
func inPlainWords(err error) error {
	message := wrongShape.ReplaceAllStringFunc(err.Error(), func(phrase string) string {
		switch wrongShape.FindStringSubmatch(phrase)[1] {
		case "":
			return "expected a map"
		case "[]":
			return "expected a list"
		case "bool":
			return "expected true or false"
		default:
			return "expected one value"
		}
	})
	return errors.New(libraryWording.ReplaceAllString(message, ""))
}

func parseProductRules(text string) ([]*rule, error) {
	var all []*rule
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	for {
		var document struct {
			Rules []*rule `yaml:"rules"`
		}
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return nil, inPlainWords(err)
		}
		for i, r := range document.Rules {
			if err := r.check(); err != nil {
				return nil, fmt.Errorf("rule %d %w", i+1, err)
			}
		}
		all = append(all, document.Rules...)
	}
}

// check returns an error that reads on from "rule N". The rule is nil for an empty item.
func (r *rule) check() error {
	if r == nil || r.Name == "" {
		return errors.New("has no name")
	}
	for _, image := range r.Images {
		hasField := image.Field != ""
		hasRepository := image.Repository != ""
		if hasField == hasRepository {
			return fmt.Errorf("(%s) needs either field or repository in each of its images", r.Name)
		}
		if image.Default != "" && strings.Contains(image.fieldPath(), "*") {
			return fmt.Errorf("(%s) has a default for a path with a *, where no value could be added", r.Name)
		}
	}
	return nil
}
