// Package skopeo reads the list of 'skopeo sync --src yaml', which is mindthegap's list of images too, and
// mindthegap's list of charts.
package skopeo

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/request/wanted"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Format takes a document whose keys are all registries, or are those of the list of charts.
func Format(env *source.Env) source.Format {
	read := func(file *source.File, root *yamldoc.Node, out *source.Found) bool {
		l := list{wanted.List{Tool: "skopeo", Env: env, File: file, Out: out}}
		switch {
		case isListOfImages(root):
			for registry, section := range root.Entries() {
				l.readRegistry(strings.TrimSuffix(registry.Value, "/"), section)
			}
		case isListOfCharts(root):
			l.readCharts(root)
		default:
			return false
		}
		out.Sensitive = append(out.Sensitive, file)
		return true
	}
	return source.Format{Object: read}
}

type list struct{ wanted.List }

var imageKeys = []string{"images", "images-by-tag-regex", "images-by-semver"}

func isListOfImages(root *yamldoc.Node) bool {
	hasImages := false
	for registry, section := range root.Entries() {
		if host, _, _ := strings.Cut(registry.Value, "/"); !ref.IsHost(host) {
			return false
		}
		isMap := func(key string) bool { return section.Get(key).Is(yamldoc.Map) }
		hasImages = hasImages || slices.ContainsFunc(imageKeys, isMap)
	}
	return hasImages
}

func (l list) readRegistry(registry string, section *yamldoc.Node) {
	for name, versions := range section.Get("images").Entries() {
		l.readVersions(registry+"/"+name.Value, name, versions)
	}
	for name, expression := range section.Get("images-by-tag-regex").Entries() {
		pattern, err := regexp.Compile(expression.Value)
		if err != nil {
			l.Out.Errorf("%s: %w", l.At(expression), err).WithFix("write a regular expression")
			continue
		}
		choice := wanted.Choice{Description: "matching " + expression.Value, Takes: pattern.MatchString}
		l.Tags(registry+"/"+name.Value, choice, name)
	}
	for name, versions := range section.Get("images-by-semver").Entries() {
		constraint, err := semver.NewConstraint(versions.Value)
		if err != nil {
			l.Out.Errorf("%s: %w", l.At(versions), err).WithFix("write a range such as '>= 1.2, < 2'")
			continue
		}
		choice := wanted.Choice{Description: versions.Value, Takes: wanted.Within(constraint)}
		l.Tags(registry+"/"+name.Value, choice, name)
	}
}

func (l list) readVersions(repository string, name, versions *yamldoc.Node) {
	if versions.Empty() {
		l.Tags(repository, wanted.All, name)
	} else if !versions.Is(yamldoc.List) {
		l.Out.Errorf("%s: the tags of %s are not a list", l.At(name), name.Value).WithFix("put them in [ and ]")
	}
	for _, version := range versions.Items() {
		if strings.HasPrefix(version.Value, "sha256:") {
			l.Image(repository+"@"+version.Value, version)
		} else {
			l.Image(repository+":"+version.Value, version)
		}
	}
}
