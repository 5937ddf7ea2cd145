package rewrite

// This file hides the secrets in YAML and JSON that only their place shows to be such, as in a Secret's data.

import (
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// secretText matches a string that holds a private key, or a Secret such as kubectl's copy of one.
var secretText = regexp.MustCompile(`PRIVATE KEY-----|kind"?: *"?Secret\b`)

// secretValues are the secrets of one text.
type secretValues struct {
	content string
	nodes   []*yamldoc.Node
	values  map[string]bool
	// seen keeps aliases from multiplying the work.
	seen map[visit]bool
}

type visit struct {
	node     *yamldoc.Node
	isSecret bool
}

// hideValues returns the change with its secrets hidden. It reports false if they cannot be, so nothing may be shown.
func hideValues(c Change) (Change, bool) {
	before, after := findSecretValues(c.Old), findSecretValues(c.New)
	if len(before.nodes)+len(after.nodes) == 0 {
		return c, true
	}
	shownOld, oldErr := before.hide(after, hidden)
	shownNew, newErr := after.hide(before, hiddenChanged)
	if !c.createsFile() {
		c.Old = []byte(shownOld)
	}
	c.New = []byte(shownNew)
	return c, oldErr == nil && newErr == nil
}

// holdsSecret reports whether a file's content has a password, a token or a Secret's data.
func holdsSecret(content []byte) bool {
	found := findSecretValues(content)
	return len(found.nodes) > 0 || redact.Text(found.content) != found.content
}

func findSecretValues(content []byte) *secretValues {
	s := &secretValues{content: readable(content), values: map[string]bool{}, seen: map[visit]bool{}}
	if !redact.MentionsSecret(s.content) {
		return s
	}
	roots, _ := yamldoc.Parse(s.content) // any other format is left to redact.Text
	for _, root := range roots {
		s.search(root, false)
	}
	return s
}

func (s *secretValues) search(n *yamldoc.Node, isSecret bool) {
	if s.seen[visit{n, isSecret}] {
		return
	}
	s.seen[visit{n, isSecret}] = true
	switch n.Kind {
	case yamldoc.Scalar:
		s.searchScalar(n, isSecret)
	case yamldoc.Map:
		for key, value := range n.Entries() {
			s.search(value, isSecret || isSecretField(n, key.Value, value))
		}
	case yamldoc.List:
		afterFlag := false
		for _, item := range n.Items() {
			isFlag := strings.HasPrefix(item.Value, "-")
			s.search(item, isSecret || afterFlag && !isFlag)
			afterFlag = isFlag && redact.IsSecretName(item.Value)
		}
	}
}

func isSecretField(parent *yamldoc.Node, key string, value *yamldoc.Node) bool {
	switch key {
	case "data", "stringData":
		// The items of a SecretList have no kind.
		return parent.Text("kind") == "Secret" || parent.Get("metadata") != nil && parent.Text("type") != ""
	case "secretGenerator":
		return true
	case "value":
		return redact.IsSecretName(parent.Text("name"))
	default:
		// A map under such a key refers to a secret, as a volume's does.
		return value.Is(yamldoc.Scalar) && redact.IsSecretName(key)
	}
}

func (s *secretValues) searchScalar(n *yamldoc.Node, isSecret bool) {
	isSwitch := n.Value == "true" || n.Value == "false"
	if n.Empty() || isSwitch {
		return
	}
	if isSecret || secretText.MatchString(n.Value) {
		s.nodes = append(s.nodes, n)
		s.values[n.Value] = true
	}
}

// hide returns the content with each secret hidden, and with as many lines. A secret that the other side of the change
// lacks is replaced by changed, unless it is the name of an image.
func (s *secretValues) hide(other *secretValues, changed string) (string, error) {
	var editor yamldoc.Editor
	for _, n := range s.nodes {
		if other.values[n.Value] || other.content == "" {
			editor.Set(n, hidden)
		} else if !isImageName(n.Value) {
			editor.Set(n, changed)
		}
	}
	edits, err := editor.Edits()
	if err != nil {
		return "", err
	}
	for i, edit := range edits {
		edits[i].Text = withLinesOf(s.content[edit.Start:edit.End], edit.Text)
	}
	return text.Apply(s.content, edits)
}

// withLinesOf adds hidden lines to a replacement until it has as many as the original, so that line numbers hold.
func withLinesOf(original, replacement string) string {
	lines := strings.Split(original, "\n")
	kept := min(strings.Count(replacement, "\n")+1, len(lines))
	var padded strings.Builder
	padded.WriteString(replacement)
	for _, line := range lines[kept:] {
		padded.WriteString("\n" + line[:indentWidth(line)])
		if strings.TrimSpace(line) != "" {
			padded.WriteString(hidden)
		}
	}
	return padded.String()
}

func isImageName(value string) bool {
	_, err := ref.Parse(value)
	return err == nil && strings.Contains(value, "/")
}
