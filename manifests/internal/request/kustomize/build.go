package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// build is the result of one 'kustomize build'.
type build struct {
	files     []*source.File // those that it read
	output    *source.File
	found     *source.Found
	places    []source.Place // of the findings, in output
	component bool
	err       error
}

// disk shows Kustomize the scan's copy of each file, and notes which it reads.
type disk struct {
	filesys.FileSystem
	*build
	root  *root
	texts *source.Files
}

func (r *root) build(texts *source.Files) *build {
	b := &build{found: &source.Found{}}
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	resources, err := krusty.MakeKustomizer(options).Run(&disk{filesys.MakeFsOnDisk(), b, r, texts}, r.folder.Path)
	var output []byte
	if err == nil {
		output, err = resources.AsYaml()
	}
	if err != nil {
		b.err = cmp.Or(b.err, fmt.Errorf("%s does not build: %w\n  hint: correct it until 'kustomize build %s' works", r.file.Path, err, r.folder.Path))
		return b
	}
	b.output = &source.File{Input: r.file, Text: string(output), Rendered: true}
	r.env.Search(b.output, b.found)
	b.err = errors.Join(b.found.Errors...)
	return b
}

// ReadFile is given absolute paths with links resolved.
func (d *disk) ReadFile(path string) ([]byte, error) {
	rel, err := filepath.Rel(source.Identity(d.root.folder.Path), path)
	if err != nil || !isFile(path) {
		return d.FileSystem.ReadFile(path)
	}
	in := d.root.folder.Relative(filepath.Join(d.root.folder.Path, rel))
	if source.Identity(in.Path) != source.Identity(path) {
		in.Path = path // ".." from a linked folder leads elsewhere
	}
	file, err := d.texts.Read(in)
	if err != nil {
		return nil, err
	}
	if file.Binary {
		data, err := os.ReadFile(path)
		d.files = append(d.files, &source.File{Input: in, Text: string(data), Binary: true})
		return data, err
	}
	if !slices.Contains(d.files, file) {
		d.files = append(d.files, file)
	}
	if isKustomization(path) {
		if err := d.examine(file); err != nil {
			d.err = err
			return nil, err
		}
	}
	return []byte(file.Text), nil
}

var (
	remote = regexp.MustCompile(`^(?:[a-z+]+://|git::|[\w.-]+@[\w.-]+[:/]|github\.com[/:])`)
	// These fields hold paths, any of which Kustomize would also take as an address.
	pathFields = strings.Fields("resources bases components crds configurations generators transformers validators patchesStrategicMerge files envs env path")
)

// examine refuses what would make Kustomize run git or helm, or go to the network.
func (d *disk) examine(file *source.File) error {
	roots, err := yamldoc.Parse(file.Text)
	var fault *yamldoc.Error
	if errors.As(err, &fault) {
		return fmt.Errorf("%s: not valid YAML: %s\n  hint: correct the file", file.At(fault.Line), fault.Message)
	}
	for _, root := range roots {
		if len(d.files) == 1 {
			d.component = root.Text("kind") == "Component"
		}
		hint := fmt.Sprintf("pipe the build in, as in 'kustomize build %s | airgap scan -'", d.root.folder.Path)
		if charts := root.Get("helmCharts"); !charts.Empty() {
			return fmt.Errorf("%s: helmCharts needs the helm program, which airgap does not run\n  hint: %s, with --enable-helm", file.At(charts.Line()), hint)
		}
		if address := findRemote(root, false); address != nil {
			return fmt.Errorf("%s: %s is remote, and the site will not reach it either\n  hint: make a local copy with 'kustomize localize', or %s", file.At(address.Line()), address.Value, hint)
		}
	}
	return nil
}

func findRemote(n *yamldoc.Node, isPath bool) *yamldoc.Node {
	if _, path, named := strings.Cut(n.Value, "="); isPath && (remote.MatchString(n.Value) || named && remote.MatchString(path)) {
		return n
	}
	for key, value := range n.Entries() {
		if found := findRemote(value, slices.Contains(pathFields, key.Value)); found != nil && !strings.Contains(strings.ToLower(key.Value), "annotations") {
			return found
		}
	}
	for _, item := range n.Items() {
		if found := findRemote(item, isPath); found != nil {
			return found
		}
	}
	return nil
}
