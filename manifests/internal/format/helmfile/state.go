package helmfile

// This file puts together a state from its parts and its bases.

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// maxDepth bounds how often a state may include another.
const maxDepth = 16

// loader reads state files for one environment at a time.
type loader struct {
	env         *source.Env
	tree        install.Tree
	out         *source.Found
	environment string
	// isChosen is unset until some state defines environments. Those that are included may be the first to do so.
	isChosen bool
	// seen holds the states that have been read, and the releases that have been asked for. Most of those are the same
	// in every environment.
	seen   map[string]bool
	parsed map[*source.File][]*yamldoc.Node
}

// node is a part of a state, with the file that it is written in.
type node struct {
	file *source.File
	*yamldoc.Node
}

func (n node) get(keys ...string) node { return node{n.file, n.Get(keys...)} }

func (n node) items() []node {
	var items []node
	for _, item := range n.Items() {
		items = append(items, node{n.file, item})
	}
	return items
}

// state is a state file with its bases.
type state struct {
	*loader
	// folder is where its paths start, from the root of the tree.
	folder string
	// name is that of its file.
	name string
	// parts are its documents and those of its bases, the weakest first.
	parts []node
	// values are those of the environment. given are those of the state that includes this one, and are stronger.
	values, given map[string]any
}

// environments returns those that a state defines.
func (l *loader) environments(ctx context.Context, file *source.File, given map[string]any) []string {
	probe := *l
	probe.environment = "default"
	probe.out = &source.Found{}
	s, _ := probe.load(ctx, file, given) // the parts before a failure may define them
	var names []string
	for _, part := range s.parts {
		for name := range part.Get("environments").Entries() {
			names = append(names, name.Value)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (l *loader) load(ctx context.Context, file *source.File, given map[string]any) (*state, error) {
	s := &state{loader: l, folder: l.tree.NameOf(file.Parent()), name: file.Base(), values: given, given: given}
	return s, s.addFile(ctx, file, 0)
}

// install asks for the releases of a state file, and of those that it includes.
func (l *loader) install(ctx context.Context, file *source.File, given map[string]any, depth int) error {
	if depth > maxDepth {
		return hint.Errorf("states include each other deeper than the limit of %d", maxDepth)
	}
	// Where a pattern matches the file that has it, each level would multiply the work.
	key := fmt.Sprint("state ", source.Identity(file.Path), l.environment, given, depth)
	if l.seen[key] {
		return nil
	}
	l.seen[key] = true
	s, err := l.load(ctx, file, given)
	if err != nil {
		return err
	}
	s.reportUnread()
	for _, written := range s.list("releases") {
		s.newRelease(ctx, written).install(ctx)
	}
	for _, included := range s.list("helmfiles") {
		if err := s.include(ctx, included, depth); err != nil {
			return err
		}
	}
	return nil
}

func (s *state) include(ctx context.Context, entry node, depth int) error {
	files, err := s.read(cmp.Or(entry.Text("path"), entry.Text()))
	if err != nil {
		return err
	}
	given, err := s.merged(ctx, nil, entry.get("values"))
	if err != nil {
		return err
	}
	for _, file := range files {
		s.out.Build(file)
		if s.isChosen {
			err = cmp.Or(err, s.install(ctx, file, given, depth+1))
		} else {
			s.installEach(ctx, file, given, depth+1)
		}
	}
	return err
}

// list returns the items of a list in all the parts.
func (s *state) list(key string) []node {
	var items []node
	for _, part := range s.parts {
		items = append(items, part.get(key).items()...)
	}
	return items
}

// field returns the node that counts at some keys.
func (s *state) field(keys ...string) node {
	for _, part := range slices.Backward(s.parts) {
		if found := part.get(keys...); found.Node != nil {
			return found
		}
	}
	return node{}
}

// read returns the files that a path or a pattern names.
func (s *state) read(pattern string) ([]*source.File, error) {
	if strings.Contains(pattern, "://") || strings.Contains(pattern, "::") || path.IsAbs(pattern) {
		return nil, hint.Errorf("airgap does not read %s", redact.Address(pattern))
	}
	pattern = path.Join(s.folder, pattern)
	names, _ := doublestar.Glob(s.tree.FS(), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if len(names) == 0 {
		names = []string{pattern} // for the error
	}
	var files []*source.File
	for _, name := range slices.Sorted(slices.Values(names)) {
		file, err := s.tree.Read(name)
		if err != nil {
			return nil, err
		}
		s.out.Consult(file.Input)
		files = append(files, file)
	}
	return files, nil
}

var separator = regexp.MustCompile(`(?m)^---\s*$`)

// addFile fills in each part of a template with the values that the parts before it have given.
func (s *state) addFile(ctx context.Context, file *source.File, depth int) error {
	if !isTemplate(file) {
		return s.addParts(ctx, file, depth)
	}
	for _, part := range separator.Split(file.Text, -1) {
		text, err := s.evaluate(ctx, part, nil)
		if err != nil {
			return hint.Errorf("%s: %w", file.Label(), err)
		}
		filled := &source.File{Input: file.Input, Text: text, Owner: &source.Program{Language: "a helmfile template"}}
		if err := s.addParts(ctx, filled, depth); err != nil {
			return err
		}
	}
	return nil
}

// isTemplate knows that helmfile 1 goes by the ending, and that earlier ones took every file for a template.
func isTemplate(file *source.File) bool {
	if !strings.Contains(file.Text, "{{") {
		return false
	}
	_, isYAML := file.Documents()
	return file.Ext() == ".gotmpl" || !isYAML || strings.Contains(file.Text, "{{`")
}

func (s *state) addParts(ctx context.Context, file *source.File, depth int) error {
	roots, err := s.documents(file)
	if err != nil {
		return hint.Errorf("%s is not valid YAML: %w", file.Label(), err).WithFix("correct it")
	}
	for _, root := range roots {
		part := node{file, root}
		for _, base := range root.Get("bases").Texts() {
			if err := s.addBase(ctx, base, depth); err != nil {
				return err
			}
		}
		s.parts = append(s.parts, part)
		if err := s.addValues(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// documents gives the same nodes to every environment, so that their edits are joined.
func (l *loader) documents(file *source.File) ([]*yamldoc.Node, error) {
	if roots, isParsed := l.parsed[file]; isParsed {
		return roots, nil
	}
	roots, err := yamldoc.Parse(file.ValidUTF8())
	if err == nil {
		l.parsed[file] = roots
	}
	return roots, err
}

func (s *state) addBase(ctx context.Context, name string, depth int) error {
	if depth > maxDepth {
		return hint.Errorf("bases include each other deeper than the limit of %d", maxDepth)
	}
	files, err := s.read(name)
	for _, file := range files {
		s.out.Build(file)
		err = cmp.Or(err, s.addFile(ctx, file, depth+1))
	}
	return err
}
