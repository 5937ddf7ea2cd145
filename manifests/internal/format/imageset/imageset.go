// Package imageset reads oc-mirror's ImageSetConfiguration.
package imageset

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/request/graph"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Format reads the configuration.
func Format(env *source.Env, service graph.Service) source.Format {
	read := func(file *source.File, object *yamldoc.Node, out *source.Found) bool {
		if !strings.HasPrefix(object.Text("apiVersion"), "mirror.openshift.io/") {
			return false
		}
		if kind := object.Text("kind"); kind != "ImageSetConfiguration" {
			out.Notef(source.Info, "%s: skipped this %s, which asks for no image", file.At(object.Line()), kind)
			return true
		}
		r := &reader{env: env, service: service, file: file, out: out}
		r.read(field{Node: object})
		return true
	}
	return source.Format{Object: read}
}

func (r *reader) read(root field) {
	r.checkKeys(root, "apiVersion", "kind", "metadata", "mirror", "archiveSize", "storageConfig")
	mirror := root.child("mirror")
	r.checkKeys(mirror, "platform", "operators", "additionalImages", "blockedImages", "helm")
	r.readPlatform(mirror.child("platform"))
	for _, operator := range r.items(mirror.child("operators")) {
		r.readCatalog(operator)
	}
	for _, item := range r.items(mirror.child("additionalImages")) {
		r.readAdditionalImage(item)
	}
	for _, item := range r.items(mirror.child("blockedImages")) {
		r.readBlockedImage(item)
	}
	r.readHelm(mirror.child("helm"))
	if size := root.child("archiveSize"); !size.Empty() {
		r.out.Notef(source.Info, "%s: archiveSize is not read; 'bundle --split' cuts a bundle into parts", r.at(size))
	}
	r.out.Notef(source.Unmoved, "%s is left as it is, since it says what to mirror", r.file.Label()).
		WithFix("'airgap config openshift' prints the rules for its images")
}

func (r *reader) readAdditionalImage(item field) {
	r.checkKeys(item, "name", "targetRepo", "targetTag", "platforms")
	name, ok := r.required(item, "name")
	if !ok {
		return
	}
	address, ok := r.address(item.child("name"))
	if !ok {
		return
	}
	image := address.Name()
	finding := &source.Finding{Ref: image, Origin: r.origin(item), Tags: r.targetTags(image, item.child("targetTag"))}
	if address.Layout == "" {
		finding.Spelling = strings.TrimPrefix(name, source.Transport)
	} else {
		finding.Recipe = address.Recipe()
	}
	if target := item.child("targetRepo"); !target.Empty() {
		r.unsupported(target, "names a place in the site's registry, which a bundle does not fix",
			fmt.Sprintf("remove it, and give --map %s=%s at the site", image.Repository(), target.Value))
	}
	r.notePlatforms(item)
	r.out.Add(finding)
}

func (r *reader) targetTags(image ref.Ref, tag field) []string {
	if tag.Empty() {
		return nil
	}
	tagged, ok := r.parse(tag, image.Repository()+":"+tag.Value)
	if !ok {
		return nil
	}
	return []string{tagged.Tag}
}

func (r *reader) notePlatforms(parent field) {
	if platforms := parent.child("platforms"); !platforms.Empty() {
		r.out.Notef(source.Info,
			"%s: %s is not read; every platform is bundled unless --platform chooses", r.at(platforms), platforms.path)
	}
}

// readBlockedImage adds a filter. oc-mirror matches the name as a regular expression, anywhere in a reference.
func (r *reader) readBlockedImage(item field) {
	name, ok := r.required(item, "name")
	if !ok {
		return
	}
	pattern, err := regexp.Compile(name)
	if err != nil {
		r.out.Errorf("%s: %w", r.at(item), err).
			WithFix("%s.name is a regular expression, so any text is .* and not *", item.path)
		return
	}
	origin := r.origin(item)
	keeps := func(finding *source.Finding, out *source.Found) bool {
		upstream := r.env.Source(finding.Ref).String()
		blocked := pattern.MatchString(upstream) || finding.Spelling != "" && pattern.MatchString(finding.Spelling)
		if blocked {
			// Each is named, since a short pattern easily matches more than was meant.
			out.Notef(source.Info, "%s leaves out %s, which %s names", origin, upstream, finding.Origin)
		}
		return !blocked
	}
	r.out.Filters = append(r.out.Filters, keeps)
}
