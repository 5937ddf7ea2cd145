package kustomize

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// build is the result of one 'kustomize build'.
type build struct {
	files []*source.File // those that it read
	// root is the folder's kustomization, or nil if it has none. fields are those that the build went by.
	root   *source.File
	fields map[string]any
	// readFor gives, for each file, the outermost of the user's kustomizations that lead to it.
	readFor map[*source.File][]*source.File

	objects []*object
	byFile  map[*source.File]*object
	// remote has what was fetched for it, and a gap for each thing that it was built without.
	remote source.Found
	err    error
}

// object is one that a build has made.
type object struct {
	file *source.File
	// written is its text before any variables are filled in.
	written string
	// origin is the file that defines it, or the kustomization that generates it.
	origin *source.File
}

// build takes the texts from files, so that it can also show the effect of edits that are not yet written.
func (k *kustomization) build(ctx context.Context, files *source.Files, overrides *Overrides) *build {
	d := newDisk(ctx, k, files, overrides)
	resources, err := run(d, k.folder.Path)
	if err == nil {
		err = k.addObjects(d, resources)
	}
	b := d.build
	if err != nil && b.err == nil {
		// Kustomize names files by their paths on this host, and a bundle records the message of a gap.
		root := source.Identity(d.tree().Root().Path) + string(filepath.Separator)
		b.err = hint.Errorf("%s does not build: %s", k.label(), strings.ReplaceAll(withoutSecrets(err), root, "")).
			WithFix("correct it until 'kustomize build %s' works", k.folder.Label())
	}
	return b
}

func (k *kustomization) label() string {
	if k.file.Path == "" {
		return k.folder.Label()
	}
	return k.file.Label()
}

func run(files filesys.FileSystem, folder string) ([]*resource.Resource, error) {
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err := krusty.MakeKustomizer(options).Run(files, folder)
	if err != nil {
		return nil, err
	}
	return built.Resources(), nil
}

// textAndOrigin returns a resource as it is applied, and the path of its origin from the folder that was built.
func textAndOrigin(r *resource.Resource) (text, origin string, err error) {
	if from, _ := r.GetOrigin(); from != nil {
		origin = cmp.Or(from.Path, from.ConfiguredIn)
	}
	if err := r.SetOrigin(nil); err != nil {
		return "", "", err
	}
	data, err := r.AsYAML()
	return string(data), origin, err
}

func (k *kustomization) addObjects(d *disk, resources []*resource.Resource) error {
	documents := map[*source.File][]*yamldoc.Node{}
	for _, r := range resources {
		written, originPath, err := textAndOrigin(r)
		if err != nil {
			return err
		}
		o := &object{written: written, origin: d.fileAt(filepath.Join(source.Identity(k.folder.Path), originPath))}
		if o.file, err = k.outputFile(o); err != nil {
			return fmt.Errorf("%s %s: %w", r.GetKind(), r.GetName(), err)
		}
		if o.origin != nil && documents[o.origin] == nil {
			documents[o.origin], _ = o.origin.Documents()
		}
		if at := indexOfDefinition(documents[o.origin], r.GetKind(), r.GetName()); at >= 0 {
			o.file.Line = cmp.Or(o.origin.Line, documents[o.origin][at].Line())
		}
		d.build.objects = append(d.build.objects, o)
		d.build.byFile[o.file] = o
	}
	return nil
}

func (k *kustomization) outputFile(o *object) (*source.File, error) {
	file := &source.File{Input: k.file, Text: o.written, Owner: k}
	file.Encode = func(text string, edits *source.Edits) error { return k.moverFor(edits).writeBack(o, text) }
	if o.origin != nil {
		file.Input = o.origin.Input
	}
	if k.install == nil {
		return file, nil
	}
	file.InstalledBy = k.install.Installer
	var err error
	if k.install.Substitute != nil {
		file.Text, err = k.install.Substitute(o.written)
	}
	return file, err
}

// indexOfDefinition finds the document that an object was built from, whose name may have gained a prefix or a suffix.
// It returns -1 if there is none.
func indexOfDefinition(documents []*yamldoc.Node, kind, name string) int {
	best := -1
	longest := -1
	for i, document := range documents {
		written := document.Text("metadata", "name")
		if document.Text("kind") == kind && strings.Contains(name, written) && len(written) > longest {
			best = i
			longest = len(written)
		}
	}
	return best
}

func (b *build) outputs() []*source.File {
	var files []*source.File
	for _, o := range b.objects {
		files = append(files, o.file)
	}
	return files
}

// objectOf returns the object that a finding is in, or nil.
func (b *build) objectOf(finding *source.Finding) *object {
	if finding.Object == nil {
		return nil
	}
	return b.byFile[finding.Object.File]
}

func (b *build) isComponent() bool { return b.fields["kind"] == "Component" }

// kustomizations returns the outermost of the user's own that the build has read.
func (b *build) kustomizations() []*source.File {
	return slices.DeleteFunc(slices.Clone(b.files), func(file *source.File) bool {
		return file.Outside || !slices.Contains(b.readFor[file], file)
	})
}
