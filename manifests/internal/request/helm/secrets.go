package helm

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
)

// minSecret is the length below which a value would also match parts of ordinary words.
const minSecret = 4

// misreadValue matches where the YAML parser quotes a value that needed quotes, as one that starts with * or { does.
var misreadValue = regexp.MustCompile(`(unknown anchor|invalid map key:|unsupported map key|cannot decode) .*`)

// withoutSecrets returns one of Helm's errors in a form that can be printed and recorded. Helm quotes the values
// that a template fails on, and a chart's own message may hold any. So the secrets among values are hidden wherever
// they stand.
func withoutSecrets(err error, values ...map[string]any) error {
	var secrets []string
	for _, tree := range values {
		secrets = append(secrets, secretsIn(tree, false)...)
	}
	// One secret may be part of another.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	message := misreadValue.ReplaceAllString(err.Error(), "$1 "+redact.Hidden)
	for _, secret := range secrets {
		message = strings.ReplaceAll(message, secret, redact.Hidden)
	}
	return errors.New(redact.Text(message))
}

// secretsIn returns the spellings of the secrets in a tree. isSecret says that the tree's own key names one.
func secretsIn(tree any, isSecret bool) []string {
	var secrets []string
	switch tree := tree.(type) {
	case map[string]any:
		// A container's variable has its name beside its value.
		name, _ := tree["name"].(string)
		for key, value := range tree {
			isVariable := key == "value" && redact.IsSecretName(name)
			secrets = append(secrets, secretsIn(value, isVariable || redact.IsSecretName(key))...)
		}
	case []any:
		for _, item := range tree {
			secrets = append(secrets, secretsIn(item, isSecret)...)
		}
	case string, int64, float64:
		if value := fmt.Sprint(tree); isSecret && len(value) >= minSecret {
			return spellings(value)
		}
	}
	return secrets
}

// spellings returns a value as it is, as it stands between quotes, and as a Secret holds it.
func spellings(value string) []string {
	quoted := strconv.Quote(value)
	return []string{value, quoted[1 : len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(value))}
}
