package redact

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// secretName ends in a word for a secret. So secretName, passwordFile and a toleration's key are none.
	secretName = `(?:[\w.-]*(?:password|passwd|passphrase|secret|token|credentials?|creds|authorization|` +
		`(?:api|access|secret|private|license|account|encryption|master|signing)[_.-]?key)|` +
		`(?:[\w.-]*[_.-])?(?:pass|pwd|pw|auth))`

	quoted = `\\"(?:[^\\\n]|\\[^"])*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`
	// The values of the rules: one word of a command, one entry in braces, and all that is left of a line.
	word       = `(` + quoted + `|[^\s"'][^\s"]*)`
	entry      = `(` + quoted + `|[^\s,{}\[][^,}\n]*)`
	restOfLine = `\[?(` + quoted + `|[^\s{\[#][^\r\n]*)`

	quote = `(?:\\?["'])?`
	colon = quote + `[ \t]*:[ \t]*`
)

var isSecretName = regexp.MustCompile(`(?i)^-*` + secretName + `$`)

// secretRules each match a secret with what announces it. Their one group is the secret.
var secretRules = []*regexp.Regexp{
	// An HTTP header.
	rule(`authorization` + quote + `[ \t]*[:=][ \t\["']*(?:basic|bearer|token) +([^\s"'\]]+)`),
	rule(`\bbearer +([\w.~+/-]{16,}=*)`),
	// A line of YAML, TOML or INI, or of a diff of one.
	rule(`^[ \t#+-]*` + quote + secretName + quote + `(?:[ \t]*:[ \t]+|[ \t]+=[ \t]*)` + restOfLine),
	// JSON, and YAML in braces.
	rule(`[{,][ \t]*` + quote + secretName + colon + entry),
	// A variable, a flag or a Helm value.
	rule(secretName + `=` + word),
	rule(`(?:^|[\s"'\[])--?` + secretName + `(?:["']?,[ \t]*|[ \t]+|["']?\r?\n[ \t]*- +)` +
		`(` + quoted + `|[^\s"'-]\S*)`),
	rule(`\blogin\b.* -p[ =]?` + word),
	rule(`\s(?:-u|--user)[ =]["']?[^\s:"']+:([^\s"'\d][^\s"']*|\d+[^\s"'\d][^\s"']*)`),
	// The logins of MySQL's clients and of Oracle's.
	rule(`\b(?:mysql|mariadb)\w*["']?,? .*?[ "']-p([^\s"']+)`),
	rule(`\b\w+/([^\s/@]+)@(?://)?[\w.-]+:1521\b`),
	// A struct, as Go prints one.
	rule(`[{ ]\w*(?-i:Password|Token|Secret):([^\s{}"']+)`),
	// A sentence of a log.
	rule(`\w[ \t]+[\w.-]*password:[ \t]+` + word),
	// A container's variable.
	rule(`name` + colon + quote + secretName + quote + `,\s*` + quote + `value` + colon + entry),
	rule(`name` + colon + quote + secretName + quote + `[ \t\r]*\n[ \t+-]*value:[ \t]+` + restOfLine),
}

// clues are words of which each match of a rule has one.
var clues = []string{
	"pass", "pw", "secret", "token", "cred", "auth", "key", "bearer", "login",
	" -u", "--user", "mysql", "mariadb", ":1521",
}

// noSecret is a switch, a value that is empty or still to be filled in, or the mark of a YAML block.
var noSecret = regexp.MustCompile(`(?i)^["']?(?:true|false|null|~|[|>][-+\d]*|\$[({]\w+[)}]|\(hidden\b.*)?["']?,?$`)

func rule(pattern string) *regexp.Regexp { return regexp.MustCompile(`(?im)` + pattern) }

// IsSecretName reports whether a key, a variable or a flag is named like one that holds a password or a token.
func IsSecretName(name string) bool { return MentionsSecret(name) && isSecretName.MatchString(name) }

// Text is for what others wrote: a log, a configuration, a command line or a diff. It hides what Message does, and
// the values of keys, variables, flags and headers that are named like a secret. It keeps the number of lines.
func Text(text string) string {
	var shown, passage strings.Builder
	for line := range strings.Lines(Message(text)) {
		// The rules are slow, so they get only the lines that mention a secret, and the one after.
		mentions := MentionsSecret(line)
		if !mentions && passage.Len() == 0 {
			shown.WriteString(line)
			continue
		}
		passage.WriteString(line)
		if !mentions {
			shown.WriteString(applyRules(passage.String()))
			passage.Reset()
		}
	}
	return shown.String() + applyRules(passage.String())
}

// MentionsSecret is a quick test. A text that fails it has no secret, except in an address.
func MentionsSecret(text string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(lower, clue) })
}

func applyRules(passage string) string {
	for _, rule := range secretRules {
		passage = hideGroup(rule, passage)
	}
	return passage
}

func hideGroup(rule *regexp.Regexp, text string) string {
	var shown strings.Builder
	done := 0
	for _, match := range rule.FindAllStringSubmatchIndex(text, -1) {
		start, end := match[2], match[3]
		if noSecret.MatchString(text[start:end]) {
			continue
		}
		shown.WriteString(text[done:start])
		shown.WriteString(Hidden)
		done = end
	}
	shown.WriteString(text[done:])
	return shown.String()
}
