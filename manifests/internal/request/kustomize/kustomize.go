// Package kustomize builds kustomizations in-process to find their images, and edits them so that the build moves.
package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Format reads the folders that have a kustomization.
func Format() source.Format { return source.Format{Folder: readFolder, File: readFile} }

func readFolder(folder source.Input, out *source.Found) bool {
	if helm.IsChart(folder) {
		return false // a kustomization in a chart is its post-renderer
	}
	file, found := FileIn(folder)
	if found {
		ask(&kustomization{folder: folder, file: file}, out)
	}
	return found
}

// FileIn returns the kustomization file of a folder, if it has one.
func FileIn(folder source.Input) (source.Input, bool) {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if file := folder.Child(name); source.IsFile(file.Path) {
			return file, true
		}
	}
	return source.Input{}, false
}

func readFile(file *source.File, out *source.Found) bool {
	if !isKustomization(file.Path) {
		return false
	}
	folder := file.Parent()
	folder.Given = true
	ask(&kustomization{folder: folder, file: file.Input, named: file}, out)
	return true
}

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

// kustomization is a folder to be built. It is the source.Owner of its build's output.
type kustomization struct {
	folder, file source.Input
	named        *source.File // the file, if the user named it rather than its folder
	install      *Install     // nil unless an installer asks for the build

	env   *source.Env
	built *build
	found source.Found // what the output holds
	mover *mover       // of the rewrite that is under way
}

// Adopt implements source.Owner. It takes each finding's origin back to the file that spells it.
func (k *kustomization) Adopt(_ *source.File, found *source.Found) {
	k.found.Findings = append(k.found.Findings, found.Findings...)
	k.found.Pods = append(k.found.Pods, found.Pods...)
	for _, finding := range found.Findings {
		if feature, isFeature := helm.FeatureOf(finding.Object); isFeature {
			finding.Optional = true
			finding.Origin.Detail = feature
		}
		if file, offset := k.built.locate(finding); file != nil {
			line := cmp.Or(file.Line, text.Line(file.Text, offset)) // what a chart has rendered has its entry's line
			finding.Origin = file.Origin(line, finding.Origin.Rule, finding.Origin.Detail)
		}
	}
}

// locate returns where the files that went into the build spell a reference, or else its repository.
func (b *build) locate(finding *source.Finding) (*source.File, int) {
	files := b.files
	if object := b.objectOf(finding); object != nil && object.origin != nil {
		files = append([]*source.File{object.origin}, files...)
	}
	for _, name := range []string{finding.Spelling, source.Repository(finding.Spelling)} {
		// A bare word is in too many places to tell.
		if !strings.ContainsAny(name, "/:") {
			continue
		}
		for _, file := range files {
			if offset := strings.Index(file.Text, name); offset >= 0 {
				return file, offset
			}
		}
	}
	return nil, 0
}
