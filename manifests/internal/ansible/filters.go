package ansible

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// IsTrue is Ansible's bool filter.
func IsTrue(s string) bool {
	switch strings.ToLower(s) {
	case "true", "yes", "on", "1":
		return true
	}
	return false
}

// filter is a filter of texts, with the one number of arguments that is understood.
type filter struct {
	arguments int
	apply     func(in string, arguments []string) (string, error)
}

// filters has all but default, which works on errors too.
var filters = map[string]filter{
	"string":        withoutArguments(func(s string) string { return s }),
	"bool":          withoutArguments(pythonBool),
	"lower":         withoutArguments(strings.ToLower),
	"trim":          withoutArguments(strings.TrimSpace),
	"replace":       {arguments: 2, apply: replace},
	"regex_replace": {arguments: 2, apply: regexReplace},
}

func (p *parser) applyFilter(name string, in operand, arguments []operand) operand {
	isDefault := name == "default" || name == "d"
	if isDefault && len(arguments) > 0 {
		return applyDefault(in, arguments)
	}
	f, known := filters[name]
	if !known || f.arguments != len(arguments) {
		p.fail(fmt.Errorf("it uses the filter %q in a way that only Ansible can run", name))
		return in
	}
	result := operand{err: in.err}
	var texts []string
	for _, argument := range arguments {
		texts = append(texts, argument.text)
		result.noteError(argument.err)
	}
	text, err := f.apply(in.text, texts)
	result.text = text
	result.noteError(err)
	return result
}

// applyDefault replaces what is undefined. A second argument that is true has it replace what is empty too.
func applyDefault(in operand, arguments []operand) operand {
	if _, isUndefined := errors.AsType[undefinedError](in.err); isUndefined {
		return arguments[0]
	}
	isEmpty := in.err == nil && in.text == ""
	replacesEmpty := len(arguments) > 1 && IsTrue(arguments[1].text)
	if isEmpty && replacesEmpty {
		return arguments[0]
	}
	return in
}

func withoutArguments(change func(string) string) filter {
	return filter{apply: func(in string, _ []string) (string, error) { return change(in), nil }}
}

func pythonBool(s string) string {
	if IsTrue(s) {
		return "True"
	}
	return "False"
}

func replace(in string, arguments []string) (string, error) {
	return strings.ReplaceAll(in, arguments[0], arguments[1]), nil
}

var backReference = regexp.MustCompile(`\\(\d)`)

func regexReplace(in string, arguments []string) (string, error) {
	pattern, err := regexp.Compile(arguments[0])
	if err != nil {
		return "", errUnsupported // Python has syntax that Go lacks
	}
	// Python's \1 is Go's ${1}, and Python's $ is Go's $$.
	replacement := strings.ReplaceAll(arguments[1], "$", "$$")
	replacement = backReference.ReplaceAllString(replacement, "$${$1}")
	return pattern.ReplaceAllString(in, replacement), nil
}
