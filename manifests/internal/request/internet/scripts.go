package internet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hosts"
	"github.com/airgap-tools/airgap/manifests/internal/shell"
	"github.com/airgap-tools/airgap/mirror/record"
)

var isShellName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// reviewScript passes over a text that no shell would run.
func (c *container) reviewScript(text string, at record.Origin) {
	var assignments strings.Builder
	for _, v := range c.variables {
		if isShellName.MatchString(v.name) && strings.Contains(text, v.name) {
			assignments.WriteString(v.name + "=" + quote(v.value) + "\n")
		}
	}
	script, err := shell.Parse(assignments.String() + text)
	if err != nil {
		return
	}
	for _, command := range script.Commands {
		words := []string{command.Program()}
		for _, word := range command.Args[1:] {
			words = append(words, word.String())
		}
		c.reviewCall(words, at)
	}
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func (c *container) reviewCall(words []string, at record.Origin) {
	line := strings.Join(words, " ")
	for _, rule := range rules().Commands {
		if !rule.Runs.matches(line) || rule.Unless.matches(line) {
			continue
		}
		u := use{at: at, who: c.name, does: strings.ReplaceAll(rule.Does, "PROGRAM", words[0]), fix: rule.Fix}
		addresses := rule.addressesAmong(words[1:])
		switch {
		case rule.ByAddress:
		case len(addresses) == 0:
			addresses = []string{rule.Host}
		case rule.Host == "":
			u.does += " from"
		}
		for _, u.address = range addresses {
			c.report(u)
		}
		return
	}
}

// dataOptions take a value that is sent, written or passed through, and not asked for.
var dataOptions = strings.Fields(`-d --data --data-raw --data-urlencode -e --referer -A --user-agent -x --proxy -o
	--output --set --set-string -m`)

var (
	urlArgument = regexp.MustCompile(
		`^(?:--(?:url|repo|repository|registry|index-url|filename)=)?((?:git\+)?\w+://\S+|git@\S+)$`)
	hostAndPath = regexp.MustCompile(`^(\w\S*/\S*)$`)
)

func (r commandRule) addressesAmong(arguments []string) []string {
	hasURL := strings.Contains(strings.Join(arguments, " "), "://")
	if r.WithoutScheme && !hasURL {
		return addressesLike(hostAndPath, arguments)
	}
	return addressesLike(urlArgument, arguments)
}

func addressesLike(shape *regexp.Regexp, arguments []string) []string {
	var addresses []string
	for i, argument := range arguments {
		match := shape.FindStringSubmatch(argument)
		isData := i > 0 && slices.Contains(dataOptions, arguments[i-1])
		if match != nil && !isData && hosts.Of(match[1]) != "" {
			addresses = append(addresses, match[1])
		}
	}
	return addresses
}
