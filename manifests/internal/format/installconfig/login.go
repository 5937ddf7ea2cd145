package installconfig

import (
	"encoding/json"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

const secretKey = "pullSecret"

func (c config) addLogin(site source.Site, edits *source.Edits) error {
	host, _, _ := strings.Cut(site.Registry, "/")
	value := c.root.Get(secretKey)
	secret := parseSecret(value)
	keys := keysThatCover(secret, site.Registry)
	if site.Auth == "" {
		if len(keys) == 0 {
			edits.Notef(source.Info,
				"the pull secret in %s has no login for %s; if it asks for one, add --pull-authfile", c.Label(), host)
		}
		return nil
	}
	if value.Empty() {
		edits.YAML(c.File).Put(c.root, newSecret(host, site.Auth), secretKey)
		return nil
	}
	if secret == nil {
		return hint.Errorf("%s: %s is not a string of JSON, so the login cannot be added",
			c.atKey(secretKey), secretKey).
			WithFix("paste the pull secret between single quotes, or leave the value empty")
	}
	if len(keys) == 0 {
		keys = []string{host}
	}
	for _, key := range keys {
		edits.YAML(c.File).Put(secret, site.Auth, "auths", key, "auth")
	}
	return nil
}

// parseSecret returns the JSON object in a string, or nil. It gives no error, which could quote the secret.
func parseSecret(value *yamldoc.Node) *yamldoc.Node {
	if value.Empty() || !json.Valid([]byte(value.Value)) {
		return nil
	}
	roots, _ := value.Nested()
	if len(roots) != 1 || !roots[0].Is(yamldoc.Map) {
		return nil
	}
	return roots[0]
}

// keysThatCover returns the secret's entries for a registry. A runtime takes the longest key that covers
// a name, so each of them must have the login.
func keysThatCover(secret *yamldoc.Node, registry string) []string {
	var keys []string
	for key := range secret.Get("auths").Entries() {
		if strings.HasPrefix(registry+"/", key.Value+"/") {
			keys = append(keys, key.Value)
		}
	}
	return keys
}

func newSecret(host, auth string) string {
	logins := map[string]any{host: map[string]string{"auth": auth}}
	secret, _ := json.Marshal(map[string]any{"auths": logins}) // strings always encode
	return string(secret)
}
