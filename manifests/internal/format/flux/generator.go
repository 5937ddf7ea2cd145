package flux

// This file puts together the files of an ArtifactGenerator's artifact. Each is a link to its original, so that
// a rewrite reaches that.

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// generate returns the files of an ExternalArtifact.
func (s sources) generate(ctx context.Context, reference install.Reference) (install.Tree, error) {
	generator, artifact := s.findGenerator(reference)
	if artifact == nil {
		return install.Tree{}, hint.Errorf("no ArtifactGenerator among the inputs makes %s", reference)
	}
	originals := map[string]source.Input{} // by their paths in the artifact
	var trees []install.Tree
	for _, operation := range artifact.Get("copy").Items() {
		alias, pattern, _ := strings.Cut(strings.TrimPrefix(operation.Text("from"), "@"), "/")
		tree, err := s.openAlias(ctx, generator, alias, pattern)
		if err == nil {
			err = addCopies(originals, tree, pattern, operation)
		}
		if err != nil {
			return install.Tree{}, err
		}
		trees = append(trees, tree)
	}
	folder, err := s.env.Fetcher.NewFolder()
	if err == nil {
		err = link(folder, originals)
	}
	return install.Fetched(s.env, folder, reference.Name).With(trees...), err
}

// findGenerator returns the nearest generator that has an artifact, and its entry for that.
func (s sources) findGenerator(reference install.Reference) (generator, artifact *yamldoc.Node) {
	for _, object := range s.env.SoFar.Objects {
		if object.Kind != "ArtifactGenerator" {
			continue
		}
		wanted := install.Reference{Kind: object.Kind, Namespace: reference.Namespace, Name: object.Name}
		nearest, err := install.Find(s.env, s.installer, wanted)
		if err != nil {
			continue
		}
		for _, entry := range nearest.Node.Get("spec", "artifacts").Items() {
			if entry.Text("name") == reference.Name {
				return nearest.Node, entry
			}
		}
	}
	return nil, nil
}

func (s sources) openAlias(ctx context.Context, generator *yamldoc.Node, alias, pattern string) (install.Tree, error) {
	for _, entry := range generator.Get("spec", "sources").Items() {
		// An artifact that is made of artifacts could be made of itself.
		if entry.Text("alias") == alias && entry.Text("kind") != "ExternalArtifact" {
			reference := referenceAt(entry)
			reference.Namespace = cmp.Or(reference.Namespace, generator.Text("metadata", "namespace"))
			folder, _ := doublestar.SplitPattern(pattern)
			return s.open(ctx, reference, folder)
		}
	}
	return install.Tree{}, hint.Errorf("its ArtifactGenerator has no source %q that airgap reads", alias)
}

// addCopies does as cp would.
func addCopies(originals map[string]source.Input, tree install.Tree, pattern string, operation *yamldoc.Node) error {
	if strategy := operation.Text("strategy"); strategy != "" && strategy != "Overwrite" {
		return hint.Errorf("airgap does not follow an ArtifactGenerator's strategy %s", strategy)
	}
	to := strings.TrimPrefix(operation.Text("to"), "@artifact")
	pattern, destination := destinationOf(tree, path.Clean(pattern), to)
	names, err := doublestar.Glob(tree.FS(), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if err != nil || len(names) == 0 {
		return hint.Errorf("its ArtifactGenerator copies %s, which matches no file", operation.Text("from")).
			WithFix("correct the pattern; it starts at the root of the repository")
	}
	for _, name := range names {
		if isExcluded(name, operation) {
			continue
		}
		if originals[path.Clean("/"+destination(name))], err = tree.Find(name); err != nil {
			return err
		}
	}
	return nil
}

// destinationOf returns the pattern of the files that are copied, and where each goes.
func destinationOf(tree install.Tree, from, to string) (pattern string, destination func(name string) string) {
	below := func(folder string) func(string) string {
		return func(name string) string { return path.Join(to, strings.TrimPrefix(name, folder+"/")) }
	}
	info, err := fs.Stat(tree.FS(), from)
	switch {
	case err == nil && info.IsDir():
		return path.Join(from, "**"), below(path.Dir(from))
	case err == nil && strings.HasSuffix(to, "/"):
		return from, below(path.Dir(from))
	case err == nil:
		return from, func(string) string { return to }
	case strings.HasSuffix(from, "/**"):
		return from, below(path.Dir(from))
	default:
		return from, below("")
	}
}

func isExcluded(name string, operation *yamldoc.Node) bool {
	isGits := slices.Contains(strings.Split(name, "/"), ".git")
	return isGits || slices.ContainsFunc(operation.Get("exclude").Items(), func(pattern *yamldoc.Node) bool {
		return doublestar.MatchUnvalidated(pattern.Value, name) ||
			doublestar.MatchUnvalidated(pattern.Value, path.Base(name))
	})
}

func link(folder string, originals map[string]source.Input) error {
	// Folders come first, so that no link is ever followed to make one.
	for name := range originals {
		if err := os.MkdirAll(filepath.Join(folder, filepath.FromSlash(path.Dir(name))), 0o700); err != nil {
			return err
		}
	}
	for name, original := range originals {
		at := filepath.Join(folder, filepath.FromSlash(name))
		if err := os.Symlink(source.Identity(original.Path), at); err != nil {
			return err
		}
	}
	return nil
}
