package helmfile

// This file has the values of an environment, and the templates that use them.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"text/template"

	helmloader "helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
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
			more, err := helmloader.LoadValues(strings.NewReader(text))
			if err != nil {
				return nil, hint.Errorf("%s: these values are not valid YAML", item.file.At(item.Line())).
					WithFix("correct them")
			}
			values = helmloader.MergeMaps(values, more)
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

var branchesOnHost = regexp.MustCompile(`\{\{-? *(?:if|else if|range|with)\b[^}]*[ (](?:env|requiredEnv|exec|envExec) +"`)

func (s *state) evaluate(ctx context.Context, text string, release map[string]any) (string, error) {
	data := map[string]any{
		"Values":      s.values,
		"StateValues": s.values,
		"Environment": map[string]any{"Name": s.environment, "Values": s.values},
		"Namespace":   "",
	}
	if release != nil {
		data["Release"] = release
	}
	if branchesOnHost.MatchString(text) {
		return "", errors.New("it branches on what a command or the environment gives, and airgap asks neither")
	}
	return helm.Evaluator{Funcs: s.funcs(), Strict: true}.Evaluate(ctx, text, data)
}

// funcs returns those of helmfile's own functions that run nothing. What only the caller's host decides is unknown.
func (s *state) funcs() template.FuncMap {
	unknown := func(...any) string { return install.Unknown }
	return template.FuncMap{
		"get":              get,
		"getOrNil":         func(path string, values any) (any, error) { return get(path, nil, values) },
		"readFile":         s.readFile,
		"isFile":           func(name string) bool { _, err := s.read(name); return err == nil },
		"env":              unknown,
		"requiredEnv":      unknown,
		"exec":             unknown,
		"envExec":          unknown,
		"fetchSecretValue": unknown,
	}
}

func (s *state) readFile(name string) (string, error) {
	files, err := s.read(name)
	if err != nil {
		return "", err
	}
	return files[0].Text, nil
}

// get takes PATH VALUES, or PATH DEFAULT VALUES.
func get(path string, arguments ...any) (any, error) {
	if len(arguments) == 0 {
		return nil, errors.New("get needs values to look in")
	}
	value := arguments[len(arguments)-1]
	for key := range strings.SplitSeq(path, ".") {
		fields, _ := value.(map[string]any)
		var isThere bool
		if value, isThere = fields[key]; isThere {
			continue
		}
		if len(arguments) == 1 {
			return nil, fmt.Errorf("no value is at %s", path)
		}
		return arguments[0], nil
	}
	return value, nil
}
