package argocd

import (
	"context"
	"fmt"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// applicationSet is the request for the Applications that an ApplicationSet makes. It is their source.Owner.
type applicationSet struct {
	installer
	source.Editable
	spec *yamldoc.Node

	// isUniform is set if they all install the same chart or path, so that what suits one can go into the template.
	isUniform bool
	// changes are those that a rewrite wants in the template, by their paths.
	changes map[string][]change
}

func (s *applicationSet) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	if s.InstallsItself() {
		out.Used = append(out.Used, s.spec)
		return nil
	}
	installed := map[string]bool{}
	isWhole := true
	for _, generator := range s.spec.Get("generators").Items() {
		all, err := generation{s, env, out}.generate(ctx, generator)
		for _, p := range all {
			file, failure := s.application(ctx, generator, p)
			if failure != nil {
				err = failure
				continue
			}
			out.Files = append(out.Files, file)
			installed[whatIsInstalled(file)] = true
		}
		if err != nil {
			isWhole = false
			install.Missing(s.Installer, err, out)
		}
	}
	s.isUniform = isWhole && len(installed) == 1
	if isWhole {
		out.Used = append(out.Used, s.spec)
	}
	return nil
}

// application returns the Application that the template gives for some parameters.
func (s *applicationSet) application(ctx context.Context, generator *yamldoc.Node, p parameters) (*source.File, error) {
	template := asMap(s.spec.Get("template").Any())
	for _, options := range generator.Entries() {
		template = loader.MergeMaps(template, asMap(options.Get("template").Any()))
	}
	fill := s.filler(ctx, p)
	filled, err := install.FillIn(template, fill)
	if err != nil {
		return nil, hint.Errorf("its template cannot be filled in: %w", err).WithFix("correct the template")
	}
	patch, err := s.templatePatch(fill)
	if err != nil {
		return nil, hint.Errorf("its templatePatch cannot be filled in: %w", err)
	}
	header := map[string]any{
		"apiVersion": "argoproj.io/v1alpha1",
		"kind":       "Application",
		"metadata":   map[string]any{"namespace": s.Namespace},
	}
	text, err := yaml.Marshal(loader.MergeMaps(loader.MergeMaps(asMap(filled), patch), header))
	if err != nil {
		return nil, err
	}
	file := &source.File{
		Input:       s.File.Input,
		Text:        string(text),
		Owner:       s,
		InstalledBy: s.Installer,
		Line:        s.Origin.Line,
	}
	if s.File.Editable() {
		file.Encode = func(edited string, edits *source.Edits) error {
			s.writeBack(file.Text, edited, p, edits)
			return nil
		}
	}
	if isUndecided(file) {
		return nil, hint.Errorf("what it installs depends on its %s generator, which airgap cannot run", p.unknown).
			WithFix("name the Applications that it makes as an input, from 'kubectl get -o yaml', and accept this gap")
	}
	return file, nil
}

// templatePatch passes over a failure of one that only sets other fields, as most do. They change no image.
func (s *applicationSet) templatePatch(fill func(string) (any, error)) (map[string]any, error) {
	written := s.spec.Text("templatePatch")
	var patch map[string]any
	text, err := fill(written)
	if err == nil {
		patch, err = loader.LoadValues(strings.NewReader(text.(string)))
	}
	if strings.Contains(written, "source") {
		return patch, err
	}
	return patch, nil
}

func asMap(value any) map[string]any {
	fields, _ := value.(map[string]any)
	return fields
}

func generatedSources(application *source.File) []*yamldoc.Node {
	return sourcesOf(yamldoc.First(application.Text).Get("spec"))
}

// isUndecided leaves out a chart's values, since the chart knows better which of them matter.
func isUndecided(application *source.File) bool {
	for _, node := range generatedSources(application) {
		fields := asMap(node.Any())
		fields["helm"] = node.Get("helm", "valueFiles").Any()
		if strings.Contains(fmt.Sprint(fields), install.Unknown) {
			return true
		}
	}
	return false
}

func whatIsInstalled(application *source.File) string {
	var names []string
	for _, node := range generatedSources(application) {
		names = append(names, node.Text("repoURL"), node.Text("chart"), node.Text("path"))
	}
	return strings.Join(names, " ")
}
