package release

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const referencesName = "image-references"

// parseReferences reads a payload's table of contents: an ImageStream, in JSON or YAML, that is named
// for the version. at gives the place of a line.
func parseReferences(text string, at func(line int) string) (*release, error) {
	roots, err := yamldoc.Parse(text)
	if fault := (*yamldoc.Error)(nil); errors.As(err, &fault) {
		return nil, fmt.Errorf("%s: not valid YAML or JSON: %s", at(fault.Line), fault.Message)
	}
	if len(roots) != 1 || roots[0].Text("kind") != "ImageStream" {
		return nil, fmt.Errorf("%s: not the one ImageStream that lists a release's members", at(1))
	}
	r := &release{version: roots[0].Text("metadata", "name")}
	for _, item := range roots[0].Get("spec", "tags").Items() {
		if kind := item.Text("from", "kind"); kind == "ImageStreamTag" || kind == "ImageStreamImage" { // names within a cluster
			continue
		}
		image, err := ref.Parse(item.Text("from", "name"))
		if err != nil {
			return nil, fmt.Errorf("%s: member %q: %w", at(item.Line()), item.Text("name"), err)
		}
		r.members = append(r.members, member{item.Text("name"), image, item.Get("from", "name").Line()})
	}
	if len(r.members) == 0 {
		return nil, fmt.Errorf("%s: the release has no members in spec.tags", at(roots[0].Line()))
	}
	return r, nil
}

// readFile takes an image-references file, under that name or any other. Its members are not rewritten:
// a cluster pulls them by their upstream names, through mirror rules.
func readFile(file *source.File, out *source.Found) bool {
	named := filepath.Base(file.Path) == referencesName
	if file.Binary || !named && (!strings.Contains(file.Text, "ImageStream") || !strings.Contains(file.Text, "@sha256:")) {
		return false
	}
	r, err := parseReferences(file.Text, file.At)
	switch {
	case err != nil && named:
		out.Errorf("%w\n  hint: take the file from the payload again, with 'oc adm release extract', or use --release", err)
		return true
	case err != nil || !r.isRelease(named):
		return false
	}
	r.origin = file.Origin(0, "", "")
	out.Facts = append(out.Facts, r)
	out.Notef(source.Unmoved, "%s is left as it is, since a cluster pulls a release by its upstream names\n  hint: 'airgap config openshift' prints the rules that send them to the site's registry", file.Label())
	return true
}

// isRelease tells a release from an ordinary ImageStream, and from the nameless image-references of one operator.
func (r *release) isRelease(named bool) bool {
	for _, m := range r.members {
		if m.image.Digest == "" && !named {
			return false
		}
	}
	return bareVersion.MatchString(r.version) || named && r.version != ""
}

// readFolder takes an extracted payload. Only its image-references counts: the manifests beside that name
// the same images, and some of them are templates that only the cluster can fill in.
func readFolder(env *source.Env, folder source.Input, out *source.Found) bool {
	in := folder.Relative(filepath.Join(folder.Path, referencesName))
	if info, err := os.Stat(in.Path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	entries, err := os.ReadDir(folder.Path)
	if err != nil {
		return false
	}
	// A folder that holds anything else is the user's own, and all of it is read.
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' && (entry.IsDir() || name != referencesName && name != "release-metadata" && !strings.HasPrefix(name, "0000_")) {
			return false
		}
	}
	file, err := env.Files.Read(in)
	if err != nil || !readFile(file, out) {
		return false
	}
	out.Read = append(out.Read, file)
	out.Notef(source.Detail, "%s is an extracted release, so only its %s is read", folder.Label(), referencesName)
	return true
}
