package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// mover edits a kustomization in steps, and builds it after each to see what is left.
type mover struct {
	*root
	edits *source.Edits
	file  *source.File
	node  *yamldoc.Node
	moves []*source.Move
}

// Repoint implements source.Place. It uses "images" where that reaches, then edits the files that are
// among the inputs, and patches what comes from a base outside them.
func (r *root) Repoint(moves []*source.Move, edits *source.Edits) error {
	file, _ := r.env.Files.Read(r.file) // the build has read and parsed it
	roots, _ := yamldoc.Parse(file.Text)
	m := &mover{r, edits, file, roots[0], moves}
	left := slices.DeleteFunc(slices.Clone(moves), (*source.Move).Stays)
	if err := m.spareOverlays(left); err != nil {
		return err
	}
	for _, step := range []func([]*source.Move) error{m.setImages, m.editFiles, m.addPatches} {
		if len(left) == 0 {
			break
		}
		err := step(left)
		if err == nil {
			left, err = m.unmoved()
		}
		if err != nil {
			return err
		}
	}
	var errs []error
	for _, move := range left {
		errs = append(errs, fmt.Errorf("%s: no edit to %s moves %s\n  hint: pipe the build through 'airgap rewrite -', or leave the image out with --exclude", move.Origin, file.Path, move.Ref))
	}
	return errors.Join(errs...)
}

// spareOverlays refuses to rename an image that a nearby overlay matches by name, since the overlay's
// tag would then silently stop applying.
func (m *mover) spareOverlays(left []*source.Move) error {
	self := source.Identity(m.folder.Path)
	for _, pattern := range []string{"../*", "../*/*", "../*/*/*", "../../*/*"} {
		paths, _ := filepath.Glob(filepath.Join(globEscapes.Replace(self), pattern, "kustomization.y*ml"))
		for _, path := range paths {
			content, _ := os.ReadFile(path) // one that cannot be read or parsed builds nothing
			roots, _ := yamldoc.Parse(string(content))
			if len(roots) == 0 || !slices.ContainsFunc(slices.Concat(roots[0].Get("resources").Items(), roots[0].Get("bases").Items()), func(n *yamldoc.Node) bool {
				return source.Identity(filepath.Join(filepath.Dir(path), n.Value)) == self
			}) {
				continue
			}
			for _, entry := range roots[0].Get("images").Items() {
				if slices.ContainsFunc(left, func(move *source.Move) bool { return repository(move.Spelling) == repository(entry.Text("name")) }) {
					return fmt.Errorf("%s:%d matches %s by name, and would stop applying if its base %s were rewritten\n  hint: rewrite the overlays, and leave the base out", path, entry.Line(), entry.Text("name"), m.folder.Path)
				}
			}
		}
	}
	return nil
}

var globEscapes = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")

// unmoved builds with the edits so far. An edit of a name adds no finding and removes none, so the order holds.
func (m *mover) unmoved() ([]*source.Move, error) {
	texts, err := m.edits.Texts()
	if err != nil {
		return nil, err
	}
	after := m.build(m.env.Files.With(texts))
	if after.err != nil {
		return nil, fmt.Errorf("the rewritten kustomization would not be valid: %w", after.err)
	}
	before, now := m.built.found.Findings, after.found.Findings
	return slices.DeleteFunc(slices.Clone(m.moves), func(move *source.Move) bool {
		if len(before) != len(now) {
			return !slices.ContainsFunc(now, func(f *source.Finding) bool { return f.Ref == move.Ref }) || move.Stays()
		}
		return now[slices.Index(before, move.Finding)].Ref == move.To || move.Stays()
	}), nil
}

type imageEntry struct {
	Name    string `yaml:"name"`
	NewName string `yaml:"newName"`
	NewTag  string `yaml:"newTag,omitempty"`
	Digest  string `yaml:"digest,omitempty"`
}

func repository(spelling string) string { return spelling[:source.RepositoryEnd(spelling)] }

// setImages moves the containers' images, which are those that Kustomize's "images" reaches.
func (m *mover) setImages(left []*source.Move) error {
	editor := m.edits.YAML(m.file)
	var added []imageEntry
	for _, move := range left {
		if !slices.Contains(m.built.found.Pods, move.Pod) {
			continue
		}
		entry := imageEntry{Name: repository(move.Spelling), NewName: move.To.Repository()}
		stays := slices.ContainsFunc(m.built.found.Findings, func(f *source.Finding) bool {
			return f.Pod != nil && repository(f.Spelling) == entry.Name && !slices.ContainsFunc(left, func(l *source.Move) bool { return l.Finding == f })
		})
		if move.To.Digest != move.Ref.Digest {
			entry.Name, entry.NewTag, entry.Digest = move.Spelling, move.To.Tag, move.To.Digest
		} else if stays {
			entry.Name = move.Spelling
		}
		if !slices.Contains(added, entry) {
			added = append(added, entry)
		}
	}
	// Entries apply in turn, and one with no tag takes every tag, so the longer names go first.
	slices.SortStableFunc(added, func(a, b imageEntry) int {
		return cmp.Or(cmp.Compare(repository(a.Name), repository(b.Name)), len(b.Name)-len(a.Name))
	})
	for _, entry := range added {
		own := false
		for _, item := range m.node.Get("images").Items() {
			if cmp.Or(item.Text("newName"), item.Text("name")) == entry.Name && entry.Digest == "" {
				editor.Put(item, entry.NewName, "newName")
				// Containers that use the new name directly still need an entry for it.
				own = own || item.Text("name") == entry.Name || !m.usedDirectly(entry.Name)
			}
		}
		if !own {
			editor.Append(m.node, entry, "images")
		}
	}
	return nil
}

func (m *mover) usedDirectly(name string) bool {
	return slices.ContainsFunc(m.sources(func(f *source.File) bool { return f != m.file }).Findings, func(f *source.Finding) bool {
		return repository(f.Spelling) == name
	})
}

// sources returns the images in some of the files that the build reads, each file taken alone.
func (m *mover) sources(wanted func(*source.File) bool) *source.Found {
	found := &source.Found{}
	for _, file := range m.built.files {
		switch {
		case !wanted(file) || file.Binary:
		case isDocument(file):
			m.env.Search(file, found)
		default:
			m.env.SearchText(file, found)
		}
	}
	return found
}

func isDocument(file *source.File) bool {
	roots, err := yamldoc.Parse(file.Text)
	return err == nil && !slices.ContainsFunc(roots, func(n *yamldoc.Node) bool { return n.Kind == yamldoc.Scalar })
}

// editFiles moves the images that are written in files among the inputs.
func (m *mover) editFiles(left []*source.Move) error {
	targets := map[ref.Ref]ref.Ref{}
	for _, move := range left {
		targets[move.Ref] = move.To
	}
	var moves []*source.Move
	found := m.sources(func(f *source.File) bool { return filepath.IsLocal(f.Name) })
	for _, f := range found.Findings {
		// A container's image stays, since an entry of "images" may match it by that name.
		if to, ok := targets[f.Ref]; ok && !slices.Contains(found.Pods, f.Pod) {
			moves = append(moves, &source.Move{Finding: f, To: to})
		}
	}
	return errors.Join(source.Repoint(moves, m.edits)...)
}
