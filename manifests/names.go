package manifests

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/safefile"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// prefixesOf returns the source.Input.Prefix of each argument that needs one. A bundle names a file from the
// input that holds it, so that it does not depend on where the inputs lie. The files of two folders, and two
// files with one name, are told apart by their paths from the folder that they have in common.
func prefixesOf(arguments []string) map[string]string {
	const anyFolder = "/" // no file has this name
	alike := map[string]map[string]string{}
	for _, argument := range arguments {
		info, err := os.Stat(argument)
		if err != nil {
			continue
		}
		name := anyFolder
		folder, _ := filepath.Abs(argument)
		if !info.IsDir() {
			name = filepath.Base(folder)
			folder = filepath.Dir(folder)
		}
		if alike[name] == nil {
			alike[name] = map[string]string{}
		}
		alike[name][argument] = folder
	}
	prefixes := map[string]string{}
	for _, folders := range alike {
		common := commonFolder(slices.Collect(maps.Values(folders)))
		for argument, folder := range folders {
			if relative, err := filepath.Rel(common, folder); err == nil && relative != "." {
				prefixes[argument] = filepath.ToSlash(relative)
			}
		}
	}
	return prefixes
}

// commonFolder takes absolute paths.
func commonFolder(folders []string) string {
	common := folders[0]
	for _, folder := range folders {
		for !safefile.IsWithin(folder, common) && common != filepath.Dir(common) {
			common = filepath.Dir(common)
		}
	}
	return common
}

// recordedInputs returns the paths, addresses and flags that can be the file of a gap, sorted.
func (s *scan) recordedInputs() []string {
	names := slices.Clone(s.inputNames)
	for _, chart := range s.Charts {
		if source.Exists(chart) {
			chart = source.Alone(chart).Name
		}
		names = append(names, redact.Address(chart))
	}
	if len(s.Kubernetes) > 0 || s.Kubeadm != "" {
		names = append(names, "--kubernetes")
	}
	if len(s.Releases) > 0 {
		names = append(names, "--release")
	}
	slices.Sort(names)
	return slices.Compact(names)
}
