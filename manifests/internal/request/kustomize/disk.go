package kustomize

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// disk shows Kustomize the scan's copy of each file, and tells the build which it reads.
type disk struct {
	filesys.FileSystem
	*kustomization
	ctx       context.Context // Kustomize passes none on
	texts     *source.Files
	overrides *Overrides
	build     *build

	// top is the identity of the folder. outermost is the kustomization below which files are now being read.
	top       string
	outermost *source.File
	// fetched are the repositories that the build may read too. added are files that are on no disk, by their paths.
	fetched []install.Tree
	added   map[string]*source.File
	// pluginFolders are those that are being built on the side, around this build.
	pluginFolders []string
}

func newDisk(ctx context.Context, k *kustomization, texts *source.Files, overrides *Overrides) *disk {
	return &disk{
		FileSystem:    filesys.MakeFsOnDisk(),
		kustomization: k,
		ctx:           ctx,
		texts:         texts,
		overrides:     overrides,
		build:         &build{readFor: map[*source.File][]*source.File{}, byFile: map[*source.File]*object{}},
		top:           source.Identity(k.folder.Path),
		added:         map[string]*source.File{},
	}
}

// ReadFile is given absolute paths whose folders have their links resolved.
func (d *disk) ReadFile(path string) ([]byte, error) {
	isTop := isKustomization(path) && filepath.Dir(path) == d.top
	if isTop && d.file.Path == "" {
		return d.generatedKustomization(path)
	}
	if file := d.added[path]; file != nil {
		return []byte(file.Text), nil
	}
	file, err := d.read(path)
	if err != nil {
		return nil, err
	}
	if !isKustomization(path) {
		return []byte(file.Text), nil
	}
	fields, err := d.localFields(file, filepath.Dir(path))
	if err == nil && isTop {
		err = d.addInstallersChart(fields)
	}
	if err != nil {
		d.build.err = err // Kustomize would bury it in words of its own
		return nil, err
	}
	if isTop {
		d.build.root = file
		d.completeTop(fields)
	}
	return yaml.Marshal(fields)
}

// generatedKustomization is what Flux writes for a folder that has none.
func (d *disk) generatedKustomization(path string) ([]byte, error) {
	if filepath.Base(path) != konfig.DefaultKustomizationFileName() {
		return nil, fs.ErrNotExist
	}
	resources := []any{}
	for _, name := range d.install.Resources {
		resources = append(resources, "./"+name) // or Kustomize might take it for an address
	}
	fields := map[string]any{"resources": resources}
	d.completeTop(fields)
	return yaml.Marshal(fields)
}

func (d *disk) completeTop(fields map[string]any) {
	if d.overrides != nil {
		d.overrides.addTo(fields)
		fields["components"] = d.overrides.withComponents(fields["components"], d.top)
	}
	fields["buildMetadata"] = []string{types.OriginAnnotations}
	d.build.fields = fields
}

// read returns a file, and records that the build has read it.
func (d *disk) read(path string) (*source.File, error) {
	if !source.IsFile(path) && d.texts.Known(path) == nil {
		return nil, &fs.PathError{Op: "open", Path: filepath.Base(path), Err: fs.ErrNotExist}
	}
	in, err := d.inputAt(path)
	if err != nil {
		d.build.err = err
		return nil, err
	}
	file, err := d.texts.Read(in)
	if err != nil {
		return nil, err
	}
	if file.Binary {
		data, err := os.ReadFile(path)
		file = &source.File{Input: in, Text: string(data), Binary: true}
		d.record(file, path)
		return file, err
	}
	d.record(file, path)
	return file, nil
}

func (d *disk) record(file *source.File, path string) {
	if _, isRecorded := d.build.readFor[file]; !isRecorded {
		d.build.files = append(d.build.files, file)
		d.build.readFor[file] = nil
	}
	// Kustomize finishes each of the top's resources before it reads the next.
	switch {
	case isKustomization(path) && d.isOutermost(filepath.Dir(path)):
		d.outermost = file
	case d.isListed(path):
		d.outermost = nil
	}
	if d.outermost != nil && !slices.Contains(d.build.readFor[file], d.outermost) {
		d.build.readFor[file] = append(d.build.readFor[file], d.outermost)
	}
}

func (d *disk) isOutermost(folder string) bool { return folder == d.top || d.isListed(folder) }

// isListed reports whether a path is a resource of a generated kustomization.
func (d *disk) isListed(path string) bool {
	if d.file.Path != "" {
		return false
	}
	relative, _ := filepath.Rel(d.top, path)
	return slices.Contains(d.install.Resources, filepath.ToSlash(relative))
}

// fileAt returns a file that the build has read, or nil.
func (d *disk) fileAt(path string) *source.File {
	if file := d.added[path]; file != nil {
		return file
	}
	return d.texts.Known(path)
}

// inputAt names a file as the user would. It refuses one that an installer's repository does not hold.
func (d *disk) inputAt(path string) (source.Input, error) {
	for _, tree := range d.fetched {
		if in, isWithin := tree.At(path); isWithin {
			return in, nil
		}
	}
	if d.install == nil && len(d.fetched) == 0 {
		return d.nameFromFolder(path), nil
	}
	in, isWithin := d.tree().At(path)
	if !isWithin {
		return in, hint.Errorf("%s reads %s, which is outside its repository", d.label(), filepath.Base(path)).
			WithFix("correct the path")
	}
	if d.install == nil {
		return d.nameFromFolder(path), nil
	}
	return in, nil
}

// tree returns the repository that the folder is in.
func (d *disk) tree() install.Tree {
	if d.install != nil {
		return d.install.Tree
	}
	return install.Around(d.env, d.file)
}

func (d *disk) nameFromFolder(path string) source.Input {
	relative, err := filepath.Rel(d.top, path)
	in := d.folder.Child(relative)
	if err != nil || source.Identity(in.Path) != source.Identity(path) {
		in.Path = path // ".." from a linked folder leads elsewhere
	}
	if filepath.IsLocal(in.Name) {
		return in
	}
	if named, isNamed := d.env.AmongInputs(path); isNamed {
		return named
	}
	in.Outside = true
	return in
}
