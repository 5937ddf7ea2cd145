package helmfile

// This file fills in helmfile's templates. What only the host that runs helmfile decides is install.Unknown.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

func (s *state) evaluate(ctx context.Context, text string, release map[string]any) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	data := map[string]any{
		"Values":      s.values,
		"StateValues": s.values,
		"Environment": map[string]any{"Name": s.environment, "Values": s.values, "KubeContext": ""},
		"Namespace":   "",
		"KubeContext": "",
	}
	if release != nil {
		data["Release"] = release
	}
	if branchesOnHost(text) {
		return "", errBranchesOnHost
	}
	evaluator := helm.Evaluator{Funcs: s.funcs(), Strict: true}
	helpers, _ := s.read("_*.tpl") // there may be none
	for _, file := range helpers {
		evaluator.Helpers = append(evaluator.Helpers, file.Text)
	}
	return evaluator.Evaluate(ctx, text, data)
}

var errBranchesOnHost = errors.New("it branches on what a command or the environment gives, and airgap asks neither")

const (
	branch   = `\{\{-? *(?:if|else if|range|with)\b[^}]*[ (]`
	hostCall = `(?:env|requiredEnv|exec|envExec) +"`
)

var (
	branchOnCall   = regexp.MustCompile(branch + hostCall)
	variableOfHost = regexp.MustCompile(`(\$\w+) *:?=[^}]*\b` + hostCall)
)

func branchesOnHost(text string) bool {
	usesVariable := func(assignment []string) bool {
		return regexp.MustCompile(branch + regexp.QuoteMeta(assignment[1]) + `\b`).MatchString(text)
	}
	return branchOnCall.MatchString(text) ||
		slices.ContainsFunc(variableOfHost.FindAllStringSubmatch(text, -1), usesVariable)
}

// funcs returns helmfile's own functions. None of them runs anything.
func (s *state) funcs() template.FuncMap {
	unknown := func(...any) string { return install.Unknown }
	return template.FuncMap{
		"eq":               equal,
		"ne":               differ,
		"get":              get,
		"getOrNil":         func(path string, values any) (any, error) { return get(path, nil, values) },
		"sprigGet":         sprigGet,
		"readFile":         s.readFile,
		"readDir":          s.readDir,
		"isFile":           func(name string) bool { _, err := s.read(name); return err == nil },
		"isDir":            func(name string) bool { _, err := s.readDir(name); return err == nil },
		"expandSecretRefs": func(values any) any { return values },
		"env":              unknown,
		"expandenv":        unknown,
		"requiredEnv":      unknown,
		"exec":             unknown,
		"envExec":          unknown,
		"fetchSecretValue": unknown,
	}
}

// equal takes the place of Go's own, which would find that an unknown value equals nothing.
func equal(first any, others ...any) (bool, error) {
	if strings.Contains(fmt.Sprint(first, others), install.Unknown) {
		return false, errBranchesOnHost
	}
	return slices.ContainsFunc(others, func(other any) bool { return fmt.Sprint(other) == fmt.Sprint(first) }), nil
}

func differ(a, b any) (bool, error) {
	isEqual, err := equal(a, b)
	return !isEqual, err
}

func (s *state) readFile(name string) (string, error) {
	files, err := s.read(name)
	if err != nil {
		return "", err
	}
	return files[0].Text, nil
}

// readDir returns the paths of the files in a folder.
func (s *state) readDir(name string) ([]string, error) {
	folder := path.Join(s.folder, name)
	in, err := s.tree.Find(folder)
	if err != nil {
		return nil, err
	}
	if source.IsFile(in.Path) {
		return nil, fmt.Errorf("%s: %w", name, fs.ErrInvalid)
	}
	var paths []string
	for _, file := range s.tree.Files(folder, func(string) bool { return false }) {
		paths = append(paths, path.Join(name, path.Base(file)))
	}
	return paths, nil
}

// get takes PATH VALUES, or PATH DEFAULT VALUES.
func get(path string, arguments ...any) (any, error) {
	if len(arguments) == 0 {
		return nil, errors.New("get needs values to look in")
	}
	value := arguments[len(arguments)-1]
	for key := range strings.SplitSeq(path, ".") {
		var isThere bool
		if value, isThere = asMap(value)[key]; isThere {
			continue
		}
		if len(arguments) == 1 {
			return nil, fmt.Errorf("no value is at %s", path)
		}
		return arguments[0], nil
	}
	return value, nil
}

// sprigGet is the "get" that charts have.
func sprigGet(values map[string]any, key string) any {
	if value, isThere := values[key]; isThere {
		return value
	}
	return ""
}
