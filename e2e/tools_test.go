//go:build e2e

package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// checkout is the top of the source tree.
var checkout, _ = filepath.Abs("..")

// defaultEnvironments are the folders of scripts/install-tools in which a bare name is looked for, before PATH.
var defaultEnvironments = []string{"main", "openshift", "ansible"}

// tool returns the path of a program. Its name is one of these:
//   - "airgap", which is $AIRGAP_BINARY or else bin/airgap;
//   - a name from scripts/install-tools or PATH;
//   - ENVIRONMENT/NAME for one of several versions, as in "kubeadm-1.18/kubeadm";
//   - an absolute path.
func tool(t *testing.T, name string) string {
	t.Helper()
	if filepath.IsAbs(name) {
		return name
	}
	if name == "airgap" {
		return airgapBinary(t)
	}
	for _, candidate := range toolCandidates(name) {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	unavailable(t, "%s is not installed; run scripts/install-tools", name)
	return ""
}

// needSlowTool skips a test, also in CI, unless scripts/build-slow-tools has built a program.
func needSlowTool(t *testing.T, name string) {
	t.Helper()
	if _, err := os.Stat(toolCandidates(name)[0]); err != nil {
		t.Skipf("%s is not built; run scripts/build-slow-tools", name)
	}
}

// folderOf returns the folder that holds a program, for use in a PATH.
func folderOf(t *testing.T, program string) string {
	t.Helper()
	return filepath.Dir(tool(t, program))
}

func airgapBinary(t *testing.T) string {
	t.Helper()
	path := cmp.Or(os.Getenv("AIRGAP_BINARY"), filepath.Join(checkout, "bin", "airgap"))
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; run 'make build'", err)
	}
	return path
}

// toolCandidates returns the places where a program may be, best first.
func toolCandidates(name string) []string {
	if environment, program, ok := strings.Cut(name, "/"); ok {
		return []string{filepath.Join(toolsFolder(), environment, "bin", program)}
	}
	var candidates []string
	for _, environment := range defaultEnvironments {
		candidates = append(candidates, filepath.Join(toolsFolder(), environment, "bin", name))
	}
	return append(candidates, name)
}

// toolsFolder is where scripts/install-tools puts its programs.
func toolsFolder() string {
	if folder := os.Getenv("AIRGAP_TOOLS"); folder != "" {
		return folder
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".cache", "airgap-tools")
}
