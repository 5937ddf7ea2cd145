package argocd

// This file is the Git generator: one Application for each folder, or each file of settings, that matches.

import (
	"context"
	"fmt"
	"maps"
	"path"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/glob"
	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

func (g generation) git(ctx context.Context, written *yamldoc.Node, first parameters) ([]parameters, error) {
	filled, err := g.fillFrom(ctx, first, written.Any())
	if err != nil {
		return nil, err
	}
	settings := nodeOf(filled)
	if strings.Contains(fmt.Sprint(withoutValues(filled)), install.Unknown) {
		return []parameters{{unknown: first.unknown}}, nil
	}
	repository := repositoryAt(g.File, written.Get("repoURL"), settings.Text("revision"))
	repository.Address = settings.Text("repoURL")
	tree, err := repository.Open(ctx, g.env, g.out)
	if err != nil {
		return nil, err
	}
	all := g.folders(tree, settings)
	if settings.Get("directories").Empty() {
		if all, err = g.files(tree, settings); err != nil {
			return nil, err
		}
	}
	for i, p := range all {
		values, err := install.FillIn(written.Get("values").Any(), g.filler(ctx, p.with(first)))
		if err != nil {
			return nil, err
		}
		all[i].values = loader.MergeMaps(p.values, map[string]any{"values": asMap(values)})
	}
	return all, nil
}

func nodeOf(value any) *yamldoc.Node {
	text, _ := yaml.Marshal(value) // it was decoded from YAML
	return yamldoc.First(string(text))
}

func withoutValues(settings any) map[string]any {
	fields := maps.Clone(asMap(settings))
	delete(fields, "values")
	delete(fields, "template")
	return fields
}

// isChosen reports whether some entry matches a name, and none that excludes.
func isChosen(entries *yamldoc.Node, matches func(pattern string) bool) bool {
	chosen := false
	for _, entry := range entries.Items() {
		if !matches(entry.Text("path")) {
			continue
		}
		if source.IsTrue(entry.Text("exclude")) {
			return false
		}
		chosen = true
	}
	return chosen
}

func (g generation) folders(tree install.Tree, settings *yamldoc.Node) []parameters {
	var all []parameters
	tree.Files(".", func(folder string) bool {
		if strings.HasPrefix(path.Base(folder), ".") {
			return false
		}
		matches := func(pattern string) bool {
			isMatch, _ := path.Match(pattern, folder) // Argo CD passes over a pattern that is not valid
			return isMatch
		}
		if isChosen(settings.Get("directories"), matches) {
			all = append(all, parameters{values: g.pathValues(folder, "", settings)})
		}
		return true
	})
	return all
}

func (g generation) files(tree install.Tree, settings *yamldoc.Node) ([]parameters, error) {
	var all []parameters
	for _, name := range tree.Files(".", func(string) bool { return true }) {
		// These are Git's patterns, whose stars match slashes too.
		if !isChosen(settings.Get("files"), func(pattern string) bool { return glob.New(pattern).Match(name) }) {
			continue
		}
		file, err := tree.Read(name)
		if err != nil {
			return nil, err
		}
		elements, err := elementsOf(file)
		if err != nil {
			return nil, err
		}
		for _, element := range elements {
			values := loader.MergeMaps(asMap(element.Any()), g.pathValues(path.Dir(name), path.Base(name), settings))
			all = append(all, parameters{values: values, elements: []options{{file, element}}})
		}
		// Such a pattern may also match manifests or kustomizations, just to find their folders.
		if !strings.Contains(file.Text, "apiVersion") && !strings.HasPrefix(file.Base(), "kustomization.") {
			g.out.Build(file)
		}
	}
	return all, nil
}

// elementsOf takes a file with one map or a list of them. An empty file counts as one map.
func elementsOf(file *source.File) ([]*yamldoc.Node, error) {
	roots, isValid := file.Documents()
	switch {
	case !isValid:
		return nil, hint.Errorf("%s is not valid YAML or JSON", file.Label()).WithFix("correct it")
	case len(roots) == 0:
		return []*yamldoc.Node{nil}, nil
	case roots[0].Is(yamldoc.List):
		return roots[0].Items(), nil
	default:
		return roots[:1], nil
	}
}

// pathValues returns the parameters that say where a folder is, or a file in it.
func (g generation) pathValues(folder, file string, settings *yamldoc.Node) map[string]any {
	segments := strings.Split(folder, "/")
	parts := map[string]any{"basename": path.Base(folder), "basenameNormalized": normalize(path.Base(folder))}
	if file != "" {
		parts["filename"] = file
		parts["filenameNormalized"] = normalize(file)
	}
	values := map[string]any{"path": parts}
	if g.usesGo() {
		parts["path"] = folder
		parts["segments"] = segments
	} else {
		values = map[string]any{"path": folder}
		for name, part := range parts {
			values["path."+name] = part
		}
		for i, segment := range segments {
			values[fmt.Sprintf("path[%d]", i)] = segment
		}
	}
	if prefix := settings.Text("pathParamPrefix"); prefix != "" {
		return map[string]any{prefix: values}
	}
	return values
}
