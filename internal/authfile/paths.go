package authfile

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
)

// podmanVariable names a file of logins.
const podmanVariable = "REGISTRY_AUTH_FILE"

// usualPaths returns the files in which Podman, Docker and Helm keep the user's logins, in the order to search them.
func usualPaths() []string {
	home, _ := os.UserHomeDir() // a service may have no home
	configDir := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), under(home, ".config"))
	dockerDir := cmp.Or(os.Getenv("DOCKER_CONFIG"), under(home, ".docker"))
	helmDir := under(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), helmParent(home)), "helm")
	helmDir = cmp.Or(os.Getenv("HELM_CONFIG_HOME"), helmDir)
	podmanFallback := "/run/containers/" + strconv.Itoa(os.Getuid()) + "/auth.json"

	var paths []string
	for _, path := range []string{
		cmp.Or(under(os.Getenv("XDG_RUNTIME_DIR"), "containers/auth.json"), podmanFallback),
		under(configDir, "containers/auth.json"),
		under(dockerDir, "config.json"),
		cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), under(helmDir, "registry/config.json")),
	} {
		if path != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// helmParent returns the folder in which Helm has its own, if no variable names another.
func helmParent(home string) string {
	switch runtime.GOOS {
	case "darwin":
		return under(home, "Library/Preferences")
	case "windows":
		return os.Getenv("APPDATA")
	}
	return under(home, ".config")
}

// under returns a path in a folder, or "" if the folder is not known.
func under(dir, path string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, path)
}

// UsualCertDirs returns the folders in which Podman and Docker keep a folder of certificates for each host.
func UsualCertDirs() []string {
	var dirs []string
	if home, err := os.UserHomeDir(); err == nil {
		dirs = append(dirs, under(home, ".config/containers/certs.d"), under(home, ".docker/certs.d"))
	}
	return append(dirs, "/etc/containers/certs.d", "/etc/docker/certs.d")
}

// Findable returns the user's files that hold a login or a client's key: the usual ones, and those that would be
// searched if no variable pointed elsewhere. They need not exist.
func Findable() []string {
	home, _ := os.UserHomeDir() // a service may have no home
	paths := append(usualPaths(),
		os.Getenv(podmanVariable),
		under(home, ".config/containers/auth.json"),
		under(home, ".docker/config.json"),
		under(home, ".config/helm/registry/config.json"),
		under(os.Getenv("XDG_CONFIG_HOME"), "helm/registry/config.json"),
		// Helm keeps the logins of chart repositories in its list of them.
		os.Getenv("HELM_REPOSITORY_CONFIG"),
		under(os.Getenv("HELM_CONFIG_HOME"), "repositories.yaml"),
		under(os.Getenv("XDG_CONFIG_HOME"), "helm/repositories.yaml"),
		under(home, ".config/helm/repositories.yaml"),
		under(home, "Library/Preferences/helm/repositories.yaml"),
		under(os.Getenv("APPDATA"), "helm/repositories.yaml"),
	)
	for _, dir := range UsualCertDirs() {
		keys, _ := fs.Glob(os.DirFS(dir), "*/*.key") // the pattern is sound
		for _, key := range keys {
			paths = append(paths, under(dir, key))
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}
