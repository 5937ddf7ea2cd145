package kustomize

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

var (
	remoteAddress = regexp.MustCompile(`(?i)^(?:[a-z+]+://|git::|[\w.-]+@[\w.-]+[:/]|github\.com[/:])`)
	generatorKey  = regexp.MustCompile(`^[\w.-]+=`)
	// These fields hold paths, any of which Kustomize would also take as an address. It reads keys in any case.
	pathFields = strings.Fields(`resources bases components crds configurations generators transformers validators
		patchesstrategicmerge files envs env path paths targetfilepath`)
)

// localFields returns a kustomization without what would make Kustomize run git or helm, or go to the network.
// Those things are fetched for it. Each that cannot be is left out, and is a gap.
func (d *disk) localFields(file *source.File, folder string) (map[string]any, error) {
	roots, err := yamldoc.Parse(file.Text)
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
		return nil, hint.Errorf("%s: not valid YAML: %s", file.At(fault.Line), fault.Message).
			WithFix("correct the file")
	}
	local := map[string]any{}
	if len(roots) == 0 {
		return local, nil
	}
	root := roots[0] // Kustomize reads no further
	l := &localizer{disk: d, file: file, folder: folder}
	for key, value := range root.Entries() {
		if kept := l.localValue(key.Value, value); kept != nil {
			local[key.Value] = kept
		}
	}
	local["resources"] = listOf(local["resources"], l.renderCharts(root))
	replaceDeprecated(local)
	return local, nil
}

// localizer makes one kustomization local.
type localizer struct {
	*disk
	file   *source.File
	folder string // as Kustomize knows it
}

// localValue returns a field of a kustomization without its remote items, or nil.
func (l *localizer) localValue(key string, value *yamldoc.Node) any {
	if strings.EqualFold(key, "helmCharts") || strings.EqualFold(key, "helmGlobals") {
		return nil
	}
	if !value.Is(yamldoc.List) {
		return l.localItem(key, value)
	}
	kept := []any{}
	for _, item := range value.Items() {
		if local := l.localItem(key, item); local != nil {
			kept = append(kept, local)
		}
	}
	return kept
}

func (l *localizer) localItem(key string, item *yamldoc.Node) any {
	if err := l.checkPlugins(l.file, key, item); err != nil {
		l.skip(item, err)
		return nil
	}
	local, isWhole := l.withPaths(item, key)
	if !isWhole {
		return nil
	}
	return local
}

// withPaths returns a value with a path in place of each address. field is the key that it stands under.
// It reports false if one of them cannot be fetched.
func (l *localizer) withPaths(node *yamldoc.Node, field string) (any, bool) {
	if findRemote(node, field) == nil {
		return node.Any(), true
	}
	if node.Is(yamldoc.Scalar) {
		path, err := l.fetch(node, field)
		if err != nil {
			l.skip(node, err)
		}
		return generatorKey.FindString(node.Value) + path, err == nil
	}
	if node.Is(yamldoc.List) {
		var items []any
		for _, item := range node.Items() {
			local, isWhole := l.withPaths(item, field)
			if !isWhole {
				return nil, false
			}
			items = append(items, local)
		}
		return items, true
	}
	return l.mapWithPaths(node)
}

func (l *localizer) mapWithPaths(node *yamldoc.Node) (any, bool) {
	fields := map[string]any{}
	for key, value := range node.Entries() {
		local, isWhole := l.withPaths(value, key.Value)
		if !isWhole {
			return nil, false
		}
		fields[key.Value] = local
	}
	return fields, true
}

func (l *localizer) skip(at *yamldoc.Node, err error) {
	l.build.remote.Gapf(record.GapSourceMissing, l.file.Origin(at.Line(), "", ""), "%s", err).
		WithFix("%s", cmp.Or(hint.Fix(err), "see that the address is right, and that this host can reach it"))
}

func isAnnotations(key string) bool { return strings.Contains(strings.ToLower(key), "annotations") }

// findRemote returns the first address below node, or nil. field is the key that node stands under.
func findRemote(node *yamldoc.Node, field string) *yamldoc.Node {
	if isAnnotations(field) {
		return nil
	}
	if slices.Contains(pathFields, strings.ToLower(field)) && remoteAddress.MatchString(withoutKey(node.Value)) {
		return node
	}
	for key, value := range node.Entries() {
		if found := findRemote(value, key.Value); found != nil {
			return found
		}
	}
	for _, item := range node.Items() {
		if found := findRemote(item, field); found != nil {
			return found
		}
	}
	return nil
}

// withoutKey takes PATH, or a generator's KEY=PATH, and returns the path.
func withoutKey(value string) string { return value[len(generatorKey.FindString(value)):] }
