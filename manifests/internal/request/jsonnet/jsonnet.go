// Package jsonnet evaluates the Jsonnet that an installer applies. The language can do nothing but import files.
package jsonnet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/google/go-jsonnet"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// maxTime is several times what kube-prometheus takes, the largest program in wide use.
const maxTime = 2 * time.Minute

// Install is the request for the objects that a program gives. What fails is a gap.
type Install struct {
	Installer *source.Installer
	Tree      install.Tree
	// Path and Libraries start at the root of the Tree.
	Path      string
	Libraries []string
	// Variables are for std.extVar, and Arguments for a program that is a function.
	Variables, Arguments []Value
}

// Value is a string or a piece of code, with its name.
type Value struct {
	Name, Text string
	IsCode     bool
}

// Key implements source.Request.
func (i *Install) Key() string { return fmt.Sprintf("jsonnet %p", i) }

// Stage implements source.Request.
func (i *Install) Stage() source.Stage { return source.Builds }

// Resolve implements source.Request.
func (i *Install) Resolve(ctx context.Context, _ *source.Env, out *source.Found) error {
	files := &importer{Install: i, contents: map[string]jsonnet.Contents{}}
	text, err := i.evaluate(ctx, files)
	if err != nil {
		cause, _, _ := strings.Cut(redact.Message(err.Error()), "\n")
		install.Missing(i.Installer, hint.Errorf("%s cannot be evaluated: %s", i.Path, cause).
			WithFix("commit its libraries; or name its output as an input, and accept this gap"), out)
		return nil
	}
	out.Build(files.read...)
	out.Files = append(out.Files, &source.File{
		Input:       files.read[0].Input,
		Text:        text,
		Owner:       &source.Program{Language: "Jsonnet"},
		InstalledBy: i.Installer,
	})
	return nil
}

// evaluate returns when the time is up, though nothing can stop the evaluation itself.
func (i *Install) evaluate(ctx context.Context, files *importer) (string, error) {
	vm := jsonnet.MakeVM()
	vm.Importer(files)
	vm.SetTraceOut(io.Discard)
	setAll(i.Variables, vm.ExtVar, vm.ExtCode)
	setAll(i.Arguments, vm.TLAVar, vm.TLACode)
	ctx, cancel := context.WithTimeoutCause(ctx, maxTime, fmt.Errorf("it passes the limit of %s", maxTime))
	defer cancel()
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = vm.EvaluateFile(i.Path)
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func setAll(values []Value, setString, setCode func(name, text string)) {
	for _, value := range values {
		if value.IsCode {
			setCode(value.Name, value.Text)
		} else {
			setString(value.Name, value.Text)
		}
	}
}

// importer gives a program the files of its own repository, and no others.
type importer struct {
	*Install
	contents map[string]jsonnet.Contents // the library demands the same for each import of a file
	read     []*source.File
}

// Import implements jsonnet.Importer.
func (m *importer) Import(from, wanted string) (jsonnet.Contents, string, error) {
	for _, folder := range append([]string{path.Dir(from)}, m.Libraries...) {
		name := install.Clean(path.Join(folder, wanted))
		if contents, isKnown := m.contents[name]; isKnown {
			return contents, name, nil
		}
		file, err := m.Tree.Read(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return jsonnet.Contents{}, "", err
		}
		m.read = append(m.read, file)
		m.contents[name] = jsonnet.MakeContents(file.Text)
		return m.contents[name], name, nil
	}
	return jsonnet.Contents{}, "", fmt.Errorf("the repository has no %s", wanted)
}
