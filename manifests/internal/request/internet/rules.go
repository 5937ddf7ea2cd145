package internet

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/hosts"
)

//go:embed rules.yaml
var rulesText string

// ruleSet is rules.yaml, whose first comment explains the fields.
type ruleSet struct {
	Commands []commandRule
	Settings []settingRule
	Fields   []fieldRule
	Fixes    map[string]string
}

// effect is what a rule says of the thing that it matches.
type effect struct {
	Does, Host, Fix string
	Example         string
}

type commandRule struct {
	effect        `yaml:",inline"`
	Runs          pattern
	Unless        pattern
	ByAddress     bool `yaml:"byAddress"`
	WithoutScheme bool `yaml:"withoutScheme"`
}

type settingRule struct {
	effect `yaml:",inline"`
	Has    pattern
	Unless pattern
}

type fieldRule struct {
	effect `yaml:",inline"`
	Kinds  []string
	Path   string
	Value  pattern
}

// pattern is a regular expression. The zero value matches nothing.
type pattern struct{ *regexp.Regexp }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *pattern) UnmarshalText(text []byte) (err error) {
	p.Regexp, err = regexp.Compile(string(text))
	return err
}

func (p pattern) matches(text string) bool { return p.Regexp != nil && p.MatchString(text) }

// addresses returns the address that each match stands for, by its last group.
func (p pattern) addresses(text string, e effect) []string {
	var addresses []string
	for _, match := range p.FindAllStringSubmatch(text, -1) {
		addresses = append(addresses, e.addressIn(match[len(match)-1])...)
	}
	return addresses
}

// addressIn returns a value if it is an address, and else the rule's host if it has one.
func (e effect) addressIn(value string) []string {
	switch {
	case hosts.Of(value) != "":
		return []string{strings.TrimSpace(value)}
	case e.Host != "":
		return []string{e.Host}
	default:
		return nil
	}
}

var rules = sync.OnceValue(func() *ruleSet {
	set := &ruleSet{}
	decoder := yaml.NewDecoder(strings.NewReader(rulesText))
	decoder.KnownFields(true)
	if err := decoder.Decode(set); err != nil {
		panic(err) // the tests read every rule
	}
	return set
})
