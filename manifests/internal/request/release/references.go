package release

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const referencesName = "image-references"

// parseReferences reads a payload's table of contents: an ImageStream, in JSON or YAML, that is named
// for the version. at gives the place of a line.
func parseReferences(text string, at func(line int) string) (*release, error) {
	roots, err := yamldoc.Parse(text)
	if fault, ok := errors.AsType[*yamldoc.Error](err); ok {
		return nil, fmt.Errorf("%s: not valid YAML or JSON: %s", at(fault.Line), fault.Message)
	}
	if len(roots) != 1 || roots[0].Text("kind") != "ImageStream" {
		return nil, fmt.Errorf("%s: not the one ImageStream that lists a release's members", at(1))
	}
	stream := roots[0]
	r := &release{version: stream.Text("metadata", "name")}
	for _, item := range stream.Get("spec", "tags").Items() {
		if isWithinCluster(item.Text("from", "kind")) {
			continue
		}
		image, err := ref.Parse(item.Text("from", "name"))
		if err != nil {
			return nil, fmt.Errorf("%s: member %q: %w", at(item.Line()), item.Text("name"), err)
		}
		line := item.Get("from", "name").Line()
		r.members = append(r.members, member{name: item.Text("name"), image: image, line: line})
	}
	if len(r.members) == 0 {
		return nil, fmt.Errorf("%s: the release has no members in spec.tags", at(stream.Line()))
	}
	return r, nil
}

func isWithinCluster(kind string) bool { return kind == "ImageStreamTag" || kind == "ImageStreamImage" }

// readFile takes an image-references file, under that name or any other. Its members are not rewritten:
// a cluster pulls them by their upstream names, through mirror rules.
func readFile(file *source.File, out *source.Found) bool {
	named := file.Base() == referencesName
	mayBeOne := named || strings.Contains(file.Text, "ImageStream") && strings.Contains(file.Text, "@sha256:")
	if file.Binary || !mayBeOne {
		return false
	}
	r, err := parseReferences(file.Text, file.At)
	if err != nil && named {
		out.Fail(hint.Wrap(err).
			WithFix("take the file from the payload again, with 'oc adm release extract', or use --release"))
		return true
	}
	if err != nil || !r.isRelease(named) {
		return false
	}
	r.origin = file.Origin(0, "", "")
	out.Ask(&request{files: []*release{r}})
	out.Notef(source.Unmoved, "%s is left as it is, since a cluster pulls a release by its upstream names",
		file.Label()).
		WithFix("'airgap config openshift' prints the rules that send them to the site's registry")
	return true
}

// isRelease tells a release from an ordinary ImageStream, and from the nameless image-references of one operator.
func (r *release) isRelease(named bool) bool {
	if named {
		return r.version != ""
	}
	for _, m := range r.members {
		if m.image.Digest == "" {
			return false
		}
	}
	return bareVersion.MatchString(r.version)
}

// readFolder takes an extracted payload. Only its image-references counts: the manifests beside that name
// the same images, and some of them are templates that only the cluster can fill in.
func readFolder(files *source.Files, folder source.Input, out *source.Found) bool {
	references := folder.Child(referencesName)
	info, err := os.Stat(references.Path)
	if err != nil || !info.Mode().IsRegular() || !holdsOnlyRelease(folder.Path) {
		return false
	}
	file, err := files.Read(references)
	if err != nil || !readFile(file, out) {
		return false
	}
	out.Read = append(out.Read, file)
	out.Notef(source.Detail, "%s is an extracted release, so only its %s is read", folder.Label(), referencesName)
	return true
}

// holdsOnlyRelease reports false for a folder of the user's own, all of which is to be read.
func holdsOnlyRelease(folder string) bool {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return false
	}
	for _, entry := range entries {
		hidden := strings.HasPrefix(entry.Name(), ".")
		if !hidden && !isReleaseFile(entry) {
			return false
		}
	}
	return true
}

func isReleaseFile(entry os.DirEntry) bool {
	if entry.IsDir() {
		return false
	}
	name := entry.Name()
	return name == referencesName || name == "release-metadata" || strings.HasPrefix(name, "0000_")
}
