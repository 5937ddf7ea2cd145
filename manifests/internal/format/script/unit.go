package script

// This file turns a systemd unit into a script. Its quotes and variables are near enough to a shell's.

import (
	"regexp"
	"strings"
)

var (
	unitStart = regexp.MustCompile(`^(?:\s|[#;].*\n)*\[(?:Unit|Service)\]`)
	// unitSetting has a key with systemd's marks before a program, and a value that may go on over comments.
	unitSetting = regexp.MustCompile(`(?m)^([ \t]*(?:Exec\w+|Environment)[ \t]*=[ \t]*[-@+!:]*)` +
		`((?:.*\\\r?\n(?:[ \t]*[#;].*\n)*)*.*)`)
	unitComment = regexp.MustCompile(`(?m)^[ \t]*[#;].*`)
	// quotedName starts "NAME=value", which a shell spells NAME="value".
	quotedName = regexp.MustCompile(`(^|\s)(["'])(\w+=)`)
	// doubled is a variable that is left for a shell to fill in, or that Terraform is to leave for systemd.
	doubled         = regexp.MustCompile(`\$(\$\{\w+)\}`)
	startsContainer = regexp.MustCompile(`\b(?:docker|podman|nerdctl|crictl|ctr)\b.* (?:pull|run|create)\s`)
	inLine          = regexp.MustCompile(`[^\n]+`)
)

// unitAsScript keeps the commands and the variables of a unit, each at its offset, and blanks the rest.
func unitAsScript(unit string) string {
	script := []byte(inLine.ReplaceAllStringFunc(unit, blanks))
	for _, match := range unitSetting.FindAllStringSubmatchIndex(unit, -1) {
		key := unit[match[2]:match[3]]
		value := unitComment.ReplaceAllStringFunc(unit[match[4]:match[5]], func(comment string) string {
			return blanks(comment[1:]) + `\`
		})
		value = doubled.ReplaceAllString(value, "${1}-}") // ${NAME-} is as long as $${NAME}
		if strings.Contains(key, "Environment") {
			value = quotedName.ReplaceAllString(value, "${1}${3}${2}")
		}
		copy(script[match[4]:], value)
	}
	return string(script)
}

func blanks(text string) string { return strings.Repeat(" ", len(text)) }
