package kustomize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// PostRenderers are the "postRenderers" of a Flux HelmRelease: one build each, of what the chart renders.
// They are a helm.PostRenderer.
type PostRenderers struct {
	file *source.File
	spec *yamldoc.Node
	// fields are those of each one's kustomization.
	fields     []map[string]any
	skipsHooks bool
}

// building keeps the post-renderers of several charts apart, since Kustomize has global variables.
var building sync.Mutex

// NewPostRenderers reads those of a release's spec, which may have none.
func NewPostRenderers(file *source.File, spec *yamldoc.Node) *PostRenderers {
	p := &PostRenderers{file: file, spec: spec, skipsHooks: spec.Text("postRenderStrategy") == "nohooks"}
	for _, renderer := range spec.Get("postRenderers").Items() {
		fields := map[string]any{}
		overrides := &Overrides{Node: renderer, Keys: []string{"kustomize"}}
		overrides.addTo(fields)
		p.fields = append(p.fields, fields)
	}
	return p
}

// Render implements helm.PostRenderer.
func (p *PostRenderers) Render(texts map[string]string) (map[string]string, error) {
	for _, fields := range p.fields {
		var err error
		if texts, err = p.renderOne(fields, texts); err != nil {
			return nil, errors.New("a post-renderer fails: " + withoutSecrets(err))
		}
	}
	return texts, nil
}

func (p *PostRenderers) renderOne(fields map[string]any, texts map[string]string) (map[string]string, error) {
	names := slices.Sorted(maps.Keys(texts))
	rendered := map[string]string{}
	files := filesys.MakeFsInMemory()
	resources := []string{}
	for i, name := range names {
		if p.skipsHooks && strings.Contains(texts[name], "helm.sh/hook") {
			rendered[name] = texts[name]
			continue
		}
		resources = append(resources, strconv.Itoa(i))
		_ = files.WriteFile(strconv.Itoa(i), []byte(texts[name])) // only a name can be wrong
	}
	kustomization := maps.Clone(fields)
	kustomization["resources"] = resources
	kustomization["buildMetadata"] = []string{types.OriginAnnotations}
	data, _ := yaml.Marshal(kustomization) // it was decoded from YAML
	_ = files.WriteFile("kustomization.yaml", data)

	building.Lock()
	defer building.Unlock()
	objects, err := run(files, ".")
	for _, object := range objects {
		text, origin, failure := textAndOrigin(object)
		index, _ := strconv.Atoi(origin)
		rendered[names[index]] += "---\n" + text
		err = cmp.Or(err, failure)
	}
	return rendered, err
}

// Repoint implements helm.PostRenderer. It adds a post-renderer, so that those before it still apply.
func (p *PostRenderers) Repoint(
	ctx context.Context, moves []*source.Move, findings []*source.Finding, edits *source.Edits,
) error {
	var containers, others []*source.Move
	for _, move := range moves {
		if isContainer := move.Pod != nil && move.Pod.Object != nil && !move.Likely; isContainer {
			containers = append(containers, move)
		} else {
			others = append(others, move)
		}
	}
	entries := slices.SortedFunc(maps.Values(entriesFor(containers, findings, moves)), func(a, b imageEntry) int {
		return cmp.Or(longerNamesFirst(a, b), cmp.Compare(a.Name, b.Name))
	})
	patches, err := patchesFor(ctx, others, edits)
	if err != nil || len(entries)+len(patches) == 0 {
		return err
	}
	type fields struct {
		Images  []imageEntry `yaml:"images,omitempty"`
		Patches []patch      `yaml:"patches,omitempty"`
	}
	renderer := map[string]fields{"kustomize": {Images: slices.Compact(entries), Patches: patches}}
	edits.YAML(p.file).Append(p.spec, renderer, "postRenderers")
	return nil
}

// patchesFor makes the moves in what a chart has rendered, and returns the differences as patches.
func patchesFor(ctx context.Context, moves []*source.Move, edits *source.Edits) ([]patch, error) {
	var scratch source.Edits
	if err := source.Repoint(ctx, moves, &scratch); err != nil {
		return nil, err
	}
	edits.Merge(&scratch.Found)
	var files []*source.File
	for _, move := range moves {
		if move.Object != nil && !slices.Contains(files, move.Object.File) {
			files = append(files, move.Object.File)
		}
	}
	var patches []patch
	for _, file := range files {
		edited, err := scratch.Text(file)
		if err != nil {
			return nil, err
		}
		more, err := patchesBetween(file.Text, edited)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Label(), err)
		}
		patches = append(patches, more...)
	}
	return patches, nil
}

func patchesBetween(text, edited string) ([]patch, error) {
	before, _ := yamldoc.Parse(text) // both have been parsed already
	after, _ := yamldoc.Parse(edited)
	var patches []patch
	for i, object := range after {
		var operations []operation
		for _, difference := range yamldoc.Differences(before[i], object) {
			operations = append(operations, operationsFor(difference.Path, difference.Old, difference.New.YAML())...)
		}
		if len(operations) == 0 {
			continue
		}
		p, err := newPatch(targetFor(object, nil), operations)
		if err != nil {
			return nil, err
		}
		patches = append(patches, p)
	}
	return patches, nil
}
