// Package imageset reads oc-mirror's ImageSetConfiguration.
package imageset

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Format reads the configuration. It goes last among the formats, so that blockedImages applies to
// the images of releases and charts too.
func Format(env *source.Env) source.Format {
	return source.Format{
		Object: func(file *source.File, object *yamldoc.Node, out *source.Found) bool {
			if !strings.HasPrefix(object.Text("apiVersion"), "mirror.openshift.io/") {
				return false
			}
			if kind := object.Text("kind"); kind != "ImageSetConfiguration" {
				out.Notef(source.Info, "%s: skipped this %s, which asks for no image", file.At(object.Line()), kind)
				return true
			}
			(&reader{env, file, out}).read(object)
			return true
		},
		Finish: func(all *source.Found) { block(env, all) },
	}
}

type reader struct {
	env  *source.Env
	file *source.File
	out  *source.Found
}

// field is a value and its path, as messages name it.
type field struct {
	*yamldoc.Node
	path string
}

func (f field) at(key string) field {
	return field{f.Get(key), strings.TrimPrefix(f.path+"."+key, ".")}
}

func (f field) isTrue() bool {
	return f.Node != nil && slices.Contains([]string{"true", "yes", "on", "y"}, strings.ToLower(f.Value))
}

func (r *reader) origin(f field) record.Origin { return r.file.Origin(f.Line(), "imageset", f.path) }

// cannot reports something that the file asks for and that would be missing at the site.
func (r *reader) cannot(f field, why, hint string) {
	r.env.Unsupported(r.out, fmt.Sprintf("%s: %s %s", r.file.At(f.Line()), f.path, why), hint)
}

// known reports the keys of a map that are not among names, since a misspelt one would lose images.
func (r *reader) known(f field, names string) {
	if !f.Empty() && !f.Is(yamldoc.Map) {
		r.out.Errorf("%s: %s is not a map\n  hint: its keys are %s", r.file.At(f.Line()), f.path, strings.ReplaceAll(names, " ", ", "))
	}
	for key, value := range f.Entries() {
		if !slices.Contains(strings.Fields(names), key.Value) && !value.Empty() {
			r.cannot(field{key, f.at(key.Value).path}, "is not a field that airgap knows", "check its spelling and its indentation")
		}
	}
}

// items returns the items of a list.
func (r *reader) items(f field) []field {
	if !f.Empty() && !f.Is(yamldoc.List) {
		r.out.Errorf("%s: %s is not a list\n  hint: start each of its items with a dash", r.file.At(f.Line()), f.path)
	}
	var items []field
	for i, item := range f.Items() {
		items = append(items, field{item, fmt.Sprintf("%s[%d]", f.path, i)})
	}
	return items
}

// required returns the text under a key of an item, or reports that there is none.
func (r *reader) required(item field, key string) (string, bool) {
	if item.Text(key) == "" {
		r.out.Errorf("%s: %s has no %s\n  hint: write it as '%[3]s: VALUE'", r.file.At(item.Line()), item.path, key)
	}
	return item.Text(key), item.Text(key) != ""
}

// image reads a reference, which may have the scheme of a registry.
func (r *reader) image(f field) (ref.Ref, bool) {
	if strings.HasPrefix(f.Value, "oci:") || strings.HasPrefix(f.Value, "file:") {
		r.cannot(f, "is an image on disk, and airgap reads only registries", "push it to a registry and name it there")
		return ref.Ref{}, false
	}
	image, err := ref.Parse(strings.TrimPrefix(f.Value, "docker://"))
	if err != nil {
		r.out.Errorf("%s: %w\n  hint: correct %s", r.file.At(f.Line()), err, f.path)
	}
	return image, err == nil
}

func (r *reader) read(object *yamldoc.Node) {
	root := field{Node: object}
	r.known(root, "apiVersion kind metadata mirror archiveSize storageConfig")
	mirror := root.at("mirror")
	r.known(mirror, "platform operators additionalImages blockedImages helm")
	r.platform(mirror.at("platform"))
	for _, operator := range r.items(mirror.at("operators")) {
		r.cannot(operator, "asks for the operator catalog "+operator.Text("catalog")+", which airgap does not mirror", "mirror operators with oc-mirror, and remove them here")
	}
	for _, item := range r.items(mirror.at("additionalImages")) {
		r.additional(item)
	}
	for _, item := range r.items(mirror.at("blockedImages")) {
		r.blocked(item)
	}
	r.helm(mirror.at("helm"))
	if size := root.at("archiveSize"); !size.Empty() {
		r.out.Notef(source.Info, "%s: archiveSize is not read; 'bundle --split' cuts a bundle into parts", r.file.At(size.Line()))
	}
	r.out.Notef(source.Unmoved, "%s is left as it is, since it says what to mirror\n  hint: 'airgap config openshift' prints the rules for its images", r.file.Label())
}

func (r *reader) additional(item field) {
	r.known(item, "name targetRepo targetTag platforms")
	name, ok := r.required(item, "name")
	if !ok {
		return
	}
	image, ok := r.image(item.at("name"))
	if !ok {
		return
	}
	f := &source.Finding{Ref: image, Spelling: strings.TrimPrefix(name, "docker://"), Origin: r.origin(item)}
	if tag := item.at("targetTag"); !tag.Empty() {
		if tagged, ok := r.image(field{Node: tag.Decoded(image.Repository()+":"+tag.Value, func(s string) string { return s }), path: tag.path}); ok {
			f.Tags = []string{tagged.Tag}
		}
	}
	if target := item.at("targetRepo"); !target.Empty() {
		r.cannot(target, "names a place in the site's registry, which a bundle does not fix", fmt.Sprintf("remove it, and give --map %s=%s at the site", image.Repository(), target.Value))
	}
	r.platforms(item)
	r.out.Add(f)
}

func (r *reader) platforms(parent field) {
	if f := parent.at("platforms"); !f.Empty() {
		r.out.Notef(source.Info, "%s: %s is not read; every platform is bundled unless --platform chooses", r.file.At(f.Line()), f.path)
	}
}

func (r *reader) helm(helm field) {
	r.known(helm, "repositories local")
	for _, repository := range r.items(helm.at("repositories")) {
		r.known(repository, "name url charts")
		url, ok := r.required(repository, "url")
		if repository.Get("charts").Empty() {
			r.cannot(repository, "asks for every chart in a repository", "list the charts that you use under 'charts'")
		}
		for _, chart := range r.items(repository.at("charts")) {
			if name, named := r.required(chart, "name"); ok && named {
				r.chart(chart, strings.TrimRight(url, "/")+"/"+name)
			}
		}
	}
	for _, chart := range r.items(helm.at("local")) {
		path, ok := r.required(chart, "path")
		if !ok {
			continue
		}
		// oc-mirror starts from the working folder. The file's own comes second.
		beside := filepath.Join(filepath.Dir(r.file.Path), path)
		switch {
		case exists(path):
			r.chart(chart, path)
		case exists(beside):
			r.chart(chart, beside)
		default:
			r.out.Errorf("%s: there is no chart at %s\n  hint: correct %s.path", r.file.At(chart.Line()), path, chart.path)
		}
	}
}

func (r *reader) chart(chart field, address string) {
	r.known(chart, "name version path imagePaths")
	if paths := chart.at("imagePaths"); !paths.Empty() {
		r.out.Notef(source.Warning, "%s: %s is not read; the whole of the rendered chart is searched instead\n  hint: check that 'airgap scan' lists those images", r.file.At(paths.Line()), paths.path)
	}
	r.out.Facts = append(r.out.Facts, source.ChartRequest{Address: address, Version: chart.Text("version"), Origin: r.origin(chart)})
}

// blocker is an item of blockedImages, which oc-mirror matches as a regular expression anywhere in a name.
type blocker struct {
	pattern *regexp.Regexp
	origin  record.Origin
}

func (r *reader) blocked(item field) {
	name, ok := r.required(item, "name")
	if !ok {
		return
	}
	pattern, err := regexp.Compile(name)
	if err != nil {
		r.out.Errorf("%s: %w\n  hint: %s.name is a regular expression, so any text is .* and not *", r.file.At(item.Line()), err, item.path)
		return
	}
	r.out.Facts = append(r.out.Facts, blocker{pattern, r.origin(item)})
}

// block takes the blocked images out, and names each: a short pattern easily matches more than was meant.
func block(env *source.Env, all *source.Found) {
	for _, b := range source.Facts[blocker](all) {
		all.Findings = slices.DeleteFunc(all.Findings, func(f *source.Finding) bool {
			name := env.Source(f.Ref).String()
			blocked := b.pattern.MatchString(name) || f.Spelling != "" && b.pattern.MatchString(f.Spelling)
			if blocked {
				all.Notef(source.Info, "%s leaves out %s, which %s names", b.origin, name, f.Origin)
			}
			return blocked
		})
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
