package authfile

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/internal/tomldoc"
)

const (
	// dockerVariable holds the text of a file of logins, as GitLab's runners and Docker take it.
	dockerVariable = "DOCKER_AUTH_CONFIG"
	// authFiles stands for the files of logins among the credential-helpers of a registries.conf.
	authFiles = "containers-auth.json"
)

// LoadUsual is Load for the required files and all the places in which Podman, Docker and Helm keep the user's logins.
// Those that a variable names come first, since it was set for this very run.
func LoadUsual(required []string) (*Keychain, error) {
	k, err := Load(required, nil)
	if err != nil {
		return nil, err
	}
	if path := os.Getenv(podmanVariable); path != "" {
		k.addOptional(readLoginFile(path))
	}
	k.addOptional(parseLoginFile([]byte(os.Getenv(dockerVariable)), "$"+dockerVariable))

	helpers := podmanHelpers()
	if !slices.Contains(helpers, authFiles) {
		helpers = append(helpers, authFiles)
	}
	for _, helper := range helpers {
		if helper != authFiles {
			k.files = append(k.files, &loginFile{document: document{CredsStore: helper}})
			continue
		}
		for _, path := range usualPaths() {
			k.addOptional(readLoginFile(path))
		}
	}
	return k, nil
}

// podmanHelpers returns the credential-helpers of the last registries.conf that sets them. A file that cannot be
// read is Podman's to report.
func podmanHelpers() []string {
	const key = "credential-helpers"
	for _, path := range slices.Backward(registriesFiles()) {
		content, _ := text.ReadFile(path)
		if doc, err := tomldoc.Parse(string(content)); err == nil && doc.Has(key) {
			return doc.List(key)
		}
	}
	return nil
}

// registriesFiles returns the user's registries.conf and its drop-ins, in Podman's order.
func registriesFiles() []string {
	const system = "/etc/containers/registries.conf"
	home, _ := os.UserHomeDir() // a service may have no home
	own := under(home, ".config/containers/registries.conf")
	if named := os.Getenv("CONTAINERS_REGISTRIES_CONF"); named != "" {
		return slices.Concat([]string{named}, dropInsOf(system), dropInsOf(own))
	}
	if _, err := os.Stat(own); err == nil {
		return append([]string{own}, dropInsOf(own)...)
	}
	return slices.Concat([]string{system}, dropInsOf(system), dropInsOf(own))
}

func dropInsOf(file string) []string {
	if file == "" {
		return nil
	}
	var paths []string
	entries, _ := os.ReadDir(file + ".d") // most have no such folder
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".conf" {
			paths = append(paths, filepath.Join(file+".d", entry.Name()))
		}
	}
	return paths
}
