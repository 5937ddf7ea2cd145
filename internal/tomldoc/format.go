package tomldoc

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Format returns a string, bool, int, []string or [][]string as TOML.
func Format(value any) string {
	switch value := value.(type) {
	case string:
		return Quote(value)
	case []string:
		return formatList(value)
	case [][]string:
		return formatList(value)
	default:
		return fmt.Sprint(value)
	}
}

func formatList[T any](list []T) string {
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = Format(item)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// Quote returns value as a TOML string.
func Quote(value string) string { return `"` + escape(value) + `"` }

// escape returns value as it is written between double quotes.
func escape(value string) string {
	var out strings.Builder
	for _, char := range value {
		switch {
		case char == '"' || char == '\\':
			out.WriteString(`\` + string(char))
		case unicode.IsControl(char):
			fmt.Fprintf(&out, `\u%04X`, char)
		default:
			out.WriteRune(char)
		}
	}
	return out.String()
}

// fitsSingleQuotes reports whether value can do without escapes, which single quotes do not have.
func fitsSingleQuotes(value string) bool {
	return !strings.Contains(value, "'") && !strings.ContainsFunc(value, unicode.IsControl)
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// Key returns a path as TOML writes it.
func Key(path ...string) string {
	parts := slices.Clone(path)
	for i, part := range parts {
		if !bareKey.MatchString(part) {
			parts[i] = Quote(part)
		}
	}
	return strings.Join(parts, ".")
}
