package withheld

import (
	"os"
	"regexp"
)

// loginsMark matches a kubeconfig in YAML or JSON, a talosconfig, and a pull secret.
var loginsMark = regexp.MustCompile(
	`(?m)^current-context:|^\s{0,4}"current-context":|^context: .*\ncontexts:|\A\s*\{\s*"auths"\s*:`)

// OnlyLogins is the reason to leave out a file for which HasOnlyLogins is true.
const OnlyLogins = "holds the logins of a cluster or a registry"

// HasOnlyLogins tells the files that lie among manifests, and that no install applies.
func HasOnlyLogins(path string) bool {
	content, err := os.ReadFile(path)
	return err == nil && loginsMark.Match(content)
}
