package authfile

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"
)

// UsualPaths returns the files in which Podman, Docker and Helm keep the user's logins, in the order to search them.
func UsualPaths() []string {
	home, _ := os.UserHomeDir() // a service may have no home
	configDir := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), under(home, ".config"))
	dockerDir := cmp.Or(os.Getenv("DOCKER_CONFIG"), under(home, ".docker"))
	podmanFallback := "/run/containers/" + strconv.Itoa(os.Getuid()) + "/auth.json"

	var paths []string
	for _, path := range []string{
		os.Getenv("REGISTRY_AUTH_FILE"),
		cmp.Or(under(os.Getenv("XDG_RUNTIME_DIR"), "containers/auth.json"), podmanFallback),
		under(configDir, "containers/auth.json"),
		under(dockerDir, "config.json"),
		cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), under(configDir, "helm/registry/config.json")),
	} {
		if path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// under returns a path in a folder, or "" if the folder is not known.
func under(dir, path string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, path)
}
