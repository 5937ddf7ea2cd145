package rewrite

// This file gives the helm command that installs each chart from the site's registry.

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
)

// withValues returns the files with the user's own values for each chart, unchanged and under their own paths.
func withValues(files []manifests.File) ([]manifests.File, error) {
	for _, file := range files {
		if file.Install == nil {
			continue
		}
		for _, path := range file.Install.Values {
			isIt := func(other manifests.File) bool { return other.Path == path }
			if !filepath.IsLocal(path) || slices.ContainsFunc(files, isIt) {
				continue
			}
			content, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			files = append(files, manifests.File{Path: path, Out: path, Old: content, New: content})
		}
	}
	return files, nil
}

// addInstalls takes the change of each file.
func (r *Report) addInstalls(files []manifests.File, changes []Change, options Options, output Output) {
	writtenTo := map[string]string{}
	for i, file := range files {
		writtenTo[file.Path] = changes[i].Path
	}
	for _, file := range files {
		if file.Install == nil || options.Mapping == nil || !output.hasDestination() {
			continue
		}
		var values []string
		for _, path := range append(slices.Clone(file.Install.Values), file.Path) {
			values = append(values, cmp.Or(writtenTo[path], path))
		}
		r.Installs = append(r.Installs, helmCommand(file.Install, slices.Compact(values), options))
	}
}

func helmCommand(install *manifests.Install, values []string, options Options) string {
	chart := record.Chart{Version: install.Version, Ref: install.Source}
	// A name that is not valid has failed the bundle.
	target, _ := options.Mapping.Chart(install.Name, chart.Tag())
	if chart.Fetched() {
		target, _ = options.Mapping.Target(install.Source)
	}
	words := []string{"helm", "upgrade", "--install", install.Name, "oci://" + target.Repository()}
	words = append(words, "--version", install.Version)
	if install.Namespace != "" {
		words = append(words, "--namespace", install.Namespace, "--create-namespace")
	}
	if options.PlainHTTP {
		words = append(words, "--plain-http")
	}
	for _, path := range values {
		words = append(words, "-f", path)
	}
	for _, setting := range install.Set {
		words = append(words, "--set", withoutSecretValues(setting))
	}
	for _, setting := range install.SetString {
		words = append(words, "--set-string", withoutSecretValues(setting))
	}
	for i, word := range words {
		words[i] = hint.Quoted(word)
	}
	return strings.Join(words, " ")
}

var assignment = regexp.MustCompile(`([\w-]+)=((?:\\.|[^,])*)`)

func withoutSecretValues(settings string) string {
	return assignment.ReplaceAllStringFunc(settings, func(setting string) string {
		if key, _, _ := strings.Cut(setting, "="); redact.IsSecretName(key) {
			return key + "=FILL-IN"
		}
		return redact.Message(setting)
	})
}
