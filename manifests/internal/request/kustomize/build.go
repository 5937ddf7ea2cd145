package kustomize

import (
	"os"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// build is the result of one 'kustomize build'.
type build struct {
	files       []*source.File // those that it read, its kustomization first
	isComponent bool
	output      *source.File
	skipped     source.Found // a gap for each thing that it was built without
	err         error
}

// build takes the texts from files, so that it can also show the effect of edits that are not yet written.
func (k *kustomization) build(files *source.Files) *build {
	b := &build{}
	output, err := run(newDisk(k.folder, files, b), k.folder.Path)
	if err == nil {
		b.output = &source.File{Input: k.file, Text: output, Owner: k}
	} else if b.err == nil {
		b.err = hint.Errorf("%s does not build: %s", k.file.Path, withoutSecrets(err)).
			WithFix("correct it until 'kustomize build %s' works", k.folder.Path)
	}
	return b
}

func run(files filesys.FileSystem, folder string) (string, error) {
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	resources, err := krusty.MakeKustomizer(options).Run(files, folder)
	if err != nil {
		return "", err
	}
	output, err := resources.AsYaml()
	return string(output), err
}

// disk shows Kustomize the scan's copy of each file, and tells the build which it reads.
type disk struct {
	filesys.FileSystem
	folder source.Input
	texts  *source.Files
	build  *build
	// recorded holds the build's files.
	recorded map[*source.File]bool
	// pluginFolders are those that are being built on the side, around this build.
	pluginFolders []string
}

func newDisk(folder source.Input, texts *source.Files, b *build) *disk {
	recorded := map[*source.File]bool{}
	return &disk{FileSystem: filesys.MakeFsOnDisk(), folder: folder, texts: texts, build: b, recorded: recorded}
}

// ReadFile is given absolute paths with links resolved.
func (d *disk) ReadFile(path string) ([]byte, error) {
	in, ok := d.inputAt(path)
	if !ok {
		return d.FileSystem.ReadFile(path)
	}
	file, err := d.texts.Read(in)
	if err != nil {
		return nil, err
	}
	if file.Binary {
		data, err := os.ReadFile(path)
		d.build.files = append(d.build.files, &source.File{Input: in, Text: string(data), Binary: true})
		return data, err
	}
	if !d.recorded[file] {
		d.recorded[file] = true
		d.build.files = append(d.build.files, file)
	}
	if !isKustomization(path) {
		return []byte(file.Text), nil
	}
	local, err := d.localPart(file)
	if err != nil {
		d.build.err = err // Kustomize would bury it in words of its own
	}
	return local, err
}

// inputAt names a file from the kustomization's folder, as the user would.
func (d *disk) inputAt(path string) (source.Input, bool) {
	relative, err := filepath.Rel(source.Identity(d.folder.Path), path)
	if err != nil || !source.IsFile(path) {
		return source.Input{}, false
	}
	in := d.folder.Child(relative)
	if source.Identity(in.Path) != source.Identity(path) {
		in.Path = path // ".." from a linked folder leads elsewhere
	}
	return in, true
}
