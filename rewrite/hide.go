package rewrite

// This file keeps secrets out of what is shown of the kinds of file that are made to hold some. In an inventory or an
// install-config, every key that sounds secret is hidden. The rest of a node's files must stay readable.

import (
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
)

const (
	hidden        = redact.Hidden
	hiddenChanged = "(hidden, changed)"
)

var (
	// secretKey matches a line up to the value of the first key whose name suggests a secret, in YAML, JSON or INI.
	secretKey = regexp.MustCompile(
		`(?i)^.*?(?:pass|secret|token|credential|auths?\b|[a-z_]key\b)[\w-]*\\?["']?[ \t]*[=:]`)

	// newEntry matches a line that starts something new, as against one that goes on with a long value.
	newEntry = regexp.MustCompile(`^\s*(?:` + strings.Join([]string{
		`- `,                         // an item of a list
		`\[[\w:.-]+\]`,               // an INI section
		`[#;]`,                       // a comment
		`---`,                        // a YAML document
		`[\w.-]+(?::\s|:$|\s*=[^=])`, // a key
		`[\w.\[\]:-]+\s+\w+=`,        // a host of an Ansible inventory, with its variables
	}, "|") + `)`)

	// nodeLogin matches a login in a node's TOML or YAML, and captures all that comes before its value.
	nodeLogin = regexp.MustCompile(`(?i)(` + loginKey + `)(?:` + blockScalar + `|` + restOfLine + `)`)
)

const (
	loginKey = `\b(?:password|auth|identity_?token|authorization)["']?[ \t]*[=:][ \t]*`
	// blockScalar is YAML's | or >, with the lines that are indented as deep as a login in registries.yaml.
	blockScalar = `[|>][-+0-9]*\r?\n(?:[ \t]{6,}.*\n?)+`
	restOfLine  = `[^\s].*`
)

// hideEveryKey returns the change without the value of any key that sounds secret.
func hideEveryKey(file Change) Change {
	oldSecrets := map[string]bool{}
	before := hideSecrets(readable(file.Old), func(secret string) string {
		oldSecrets[secret] = true
		return hidden
	})
	after := hideSecrets(readable(file.New), func(secret string) string {
		if oldSecrets[secret] {
			return hidden
		}
		return hiddenChanged
	})
	return Change{Path: file.Path, Old: []byte(before), New: []byte(after)}
}

// hideSecrets replaces each secret value with what mask returns for it. It also hides the lines that continue the
// value, and keeps the number of lines.
func hideSecrets(content string, mask func(secret string) string) string {
	lines := strings.Split(content, "\n")
	for i := 0; i < len(lines); i++ {
		key := secretKey.FindString(lines[i])
		if key == "" {
			continue
		}
		secret := strings.TrimPrefix(lines[i], key)
		continuation := continuationOf(key, lines[i+1:])
		for j, line := range continuation {
			if strings.TrimSpace(line) != "" {
				secret += line
				continuation[j] = line[:indentWidth(line)] + hidden
			}
		}
		lines[i] = key + " " + mask(secret)
		i += len(continuation)
	}
	return strings.Join(lines, "\n")
}

// continuationOf returns the part of the following lines that may still belong to a key's value.
func continuationOf(key string, following []string) []string {
	// The dash of a list's item counts as indentation.
	keyIndent := indentWidth(strings.Replace(key, "- ", "  ", 1))
	for i, line := range following {
		if indentWidth(line) <= keyIndent && newEntry.MatchString(line) {
			return following[:i]
		}
	}
	return following
}

func indentWidth(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// Redacted returns the change with the values of passwords and tokens hidden, for showing it.
func (c Change) Redacted() Change {
	redacted := Change{Path: c.Path, Old: hideNodeLogins(c.Old), New: hideNodeLogins(c.New)}
	if c.changesContent() && !redacted.changesContent() {
		// Only a secret changes, and the diff can say no more than that.
		redacted.Old = []byte{}
		redacted.Secret = true
	}
	return redacted
}

func hideNodeLogins(content []byte) []byte {
	if content == nil {
		return nil
	}
	return []byte(redact.Text(nodeLogin.ReplaceAllString(readable(content), `$1"`+hidden+`"`)))
}
