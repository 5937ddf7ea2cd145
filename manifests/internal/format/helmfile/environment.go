package helmfile

// This file has the values of an environment.

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	helmloader "helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// addValues takes in a part's own values, and those that it gives the environment.
func (s *state) addValues(ctx context.Context, part node) error {
	environment := part.get("environments", s.environment)
	defaults, err := s.merged(ctx, nil, part.get("values"))
	if err != nil {
		return err
	}
	values, err := s.merged(ctx, helmloader.MergeMaps(defaults, s.values), environment.get("values"))
	s.values = helmloader.MergeMaps(values, s.given)
	return err
}

// merged returns some values with those of a list over them, whose items are maps or the names of files.
func (s *state) merged(ctx context.Context, values map[string]any, list node) (map[string]any, error) {
	for _, item := range list.items() {
		texts, err := s.textsOf(ctx, item)
		if err != nil {
			return nil, err
		}
		for _, text := range texts {
			// Helm would make each number a float, which templates compare and print in another way.
			roots, err := yamldoc.Parse(text)
			if err != nil {
				return nil, hint.Errorf("%s: these values are not valid YAML", item.file.At(item.Line())).
					WithFix("correct them")
			}
			for _, root := range roots {
				values = helmloader.MergeMaps(values, asMap(root.Any()))
			}
		}
	}
	return values, nil
}

func (s *state) textsOf(ctx context.Context, item node) ([]string, error) {
	if !item.Is(yamldoc.Scalar) {
		return []string{item.String()}, nil
	}
	files, err := s.read(item.Value)
	if s.mayBeAbsent(node{}, err) {
		return nil, nil
	}
	var texts []string
	for _, file := range files {
		text, failure := s.textOf(ctx, file, nil)
		texts = append(texts, text)
		err = cmp.Or(err, failure)
	}
	return texts, err
}

// mayBeAbsent reports whether an error is that of a missing file, which the state or a release allows.
func (s *state) mayBeAbsent(handler node, err error) bool {
	setting := cmp.Or(handler.Text(), s.field("missingFileHandler").Text(),
		s.field("environments", s.environment, "missingFileHandler").Text(), "Error")
	return errors.Is(err, fs.ErrNotExist) && setting != "Error"
}

// textOf returns what a file of values gives. release is nil outside one.
func (s *state) textOf(ctx context.Context, file *source.File, release map[string]any) (string, error) {
	if file.Ext() != ".gotmpl" {
		return file.Text, nil
	}
	beside := *s
	beside.folder = s.tree.NameOf(file.Parent()) // for readFile
	text, err := beside.evaluate(ctx, file.Text, release)
	if err != nil {
		return "", hint.Errorf("%s: %w", file.Label(), err)
	}
	return text, nil
}
