// Package kustomize builds kustomizations in-process to find their images, and edits them so that the build moves.
package kustomize

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/airgap-tools/airgap/internal/text"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// root is a folder with a kustomization, and what it builds to.
type root struct {
	env    *source.Env
	folder source.Input
	file   source.Input // the kustomization
	built  *build
	alone  *source.File // the kustomization, if the user named it rather than its folder
}

// Format reads the folders that have a kustomization.
func Format(env *source.Env) source.Format {
	readFolder := func(folder source.Input, out *source.Found) bool {
		for _, name := range konfig.RecognizedKustomizationFileNames() {
			if path := filepath.Join(folder.Path, name); isFile(path) {
				out.Facts = append(out.Facts, &root{env: env, folder: folder, file: folder.Relative(path)})
				return true
			}
		}
		return false
	}
	readFile := func(file *source.File, out *source.Found) bool {
		if !isKustomization(file.Path) {
			return false
		}
		folder := file.Relative(filepath.Dir(file.Path))
		folder.Given = true
		out.Facts = append(out.Facts, &root{env: env, folder: folder, file: file.Input, alone: file})
		return true
	}
	return source.Format{Folder: readFolder, File: readFile, Finish: finish}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func isKustomization(path string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
}

func finish(all *source.Found) {
	roots := source.Facts[*root](all)
	usedBy := map[string]*root{}
	for _, r := range roots {
		r.built = r.build(r.env.Files)
		for _, file := range r.built.files {
			if identity := source.Identity(file.Path); usedBy[identity] == nil || identity != source.Identity(r.file.Path) {
				usedBy[identity] = r
			}
		}
	}
	for _, r := range roots {
		user := usedBy[source.Identity(r.file.Path)]
		switch {
		case user != nil && user != r && !r.folder.Given:
			// A base's images are often placeholders that its overlays replace.
			all.Notef(source.Info, "%s counts only as a part of %s; if you also apply it alone, bundle it by name too", r.folder.Path, user.folder.Path)
		case r.built.component && !r.folder.Given:
			all.Notef(source.Info, "%s is a component that no kustomization here uses, so it is not read", r.folder.Path)
		case r.built.err != nil && r.alone != nil && isDocument(r.alone):
			all.Notef(source.Warning, "only the images in %s itself are listed, since %s", r.alone.Path, r.built.err)
			r.env.Search(r.alone, all)
		case r.built.err != nil:
			all.Errors = append(all.Errors, r.built.err)
		default:
			r.list(all)
			r.noteUnused(usedBy, all)
		}
	}
}

func (r *root) list(all *source.Found) {
	for _, f := range r.built.found.Findings {
		r.built.places = append(r.built.places, f.Place)
		f.Place = r
		if file, at := r.built.locate(f); file != nil {
			f.Origin = file.Origin(text.Line(file.Text, at), f.Origin.Rule, f.Origin.Detail)
		}
	}
	all.Merge(r.built.found)
	all.Read = append(all.Read, r.built.files...)
}

// locate returns where the files that went into the build spell a finding's image, or most of it.
func (b *build) locate(f *source.Finding) (*source.File, int) {
	for _, name := range []string{f.Spelling, f.Spelling[:source.RepositoryEnd(f.Spelling)]} {
		for _, file := range b.files {
			if at := strings.Index(file.Text, name); at >= 0 && strings.ContainsAny(name, "/:") {
				return file, at
			}
		}
	}
	return nil, 0
}

// noteUnused warns of the manifests in a kustomization's folder that no build reads.
func (r *root) noteUnused(usedBy map[string]*root, all *source.Found) {
	var unused []string
	// A folder that cannot be listed has failed the build already, if it matters.
	_ = filepath.WalkDir(r.folder.Path, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Name() == ".git" {
			return fs.SkipDir
		}
		if slices.Contains([]string{".yaml", ".yml", ".json", ".toml", ".conf", ".txt", ".list", ".env", ".tgz"}, filepath.Ext(path)) && usedBy[source.Identity(path)] == nil {
			unused = append(unused, path)
		}
		return nil
	})
	if len(unused) > 0 {
		const shown = 3
		list := strings.Join(unused[:min(len(unused), shown)], ", ")
		if len(unused) > shown {
			list += " and more"
		}
		all.Notef(source.Warning, "%s does not use %s, so any images there are not listed\n  hint: name as inputs those that you apply in another way", r.file.Path, list)
	}
}
