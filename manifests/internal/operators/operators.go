// Package operators is the catalogue of the images that operators start by themselves.
//
// Each operator has a file in the folder catalogue, whose keys are the fields of Operator. Where its images change
// from release to release, a table beside that file holds them. The program in refresh writes the tables.
// docs/operators.md shows how to add an operator.
package operators

import (
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fields"
)

// Operator is one entry of the catalogue.
type Operator struct {
	// Name is that of its file. It is the rule of its findings, and a user's rule of this name replaces the entry.
	Name  string `yaml:"-"`
	Title string `yaml:"title"` // as it stands in a sentence

	// Source is its repository on GitHub, and Read are the files there that hold its defaults and name its settings.
	Source string       `yaml:"source"`
	Read   List[string] `yaml:"read"`
	// Tags matches the Git tags of its releases. Its group is the tag of the operator's image, without a "v".
	Tags string `yaml:"tags"`

	// Runs are the ends of the repository of the operator's own image.
	Runs List[string] `yaml:"runs"`
	// Command is a word of the operator's command line, where its image serves other programs too.
	Command string `yaml:"command"`
	// Chart is a chart of its resources that has the operator's version, and so tells the release.
	Chart string `yaml:"chart"`
	// Groups are the API groups of its resources.
	Groups List[string] `yaml:"groups"`
	// Single is set where a cluster has only one resource of each kind, so that no later one needs the defaults.
	Single bool `yaml:"single"`
	// ConfigMap is one whose keys the operator takes as variables.
	ConfigMap string `yaml:"configMap"`
	// Blank is a value that leaves a setting at its default.
	Blank string `yaml:"blank"`
	// RegistryEnding is what it wants after a registry.
	RegistryEnding string `yaml:"registryEnding"`
	// Unfollowed are the settings that change its images in ways that the entry does not describe. Each is a gap.
	Unfollowed List[Setting] `yaml:"unfollowed"`
	// Refers are the paths at which a resource gives the kind and the name of another object, which has its image.
	Refers List[string] `yaml:"refers"`

	// Product is set where a release can install any of several versions of something else.
	Product Product  `yaml:"product"`
	Images  []*Image `yaml:"images"`
	// Rules say what one object tells by itself. They have the format of a user's rules.
	Rules fields.Rules `yaml:"rules"`

	table func() Table
}

// Product says how an operator chooses among the versions of what it installs.
type Product struct {
	// Read is a file for each version, with a * for the version.
	Read string `yaml:"read"`
	// Range holds the range of versions that a resource allows.
	Range Setting `yaml:"range"`
}

// Image is one image that an operator may start.
type Image struct {
	Name string `yaml:"name"`
	// Names repeat the entry. In each copy, {name} is the name, and {NAME} is that in the style of a variable.
	Names []string `yaml:"names"`

	// Default is the image, if no table is needed. {version} is the operator's own version, and {beside} is the path
	// before the name of its image. One with no tag gets it from a setting.
	Default string `yaml:"default"`
	// Pinned says how the table's rows are read: ${NAME} is a constant in the source, and ${1} a group of Pattern.
	// The first that a release's source can fill counts. A release that can fill none does not start the image.
	Pinned  List[string] `yaml:"pinned"`
	Pattern string       `yaml:"pattern"`
	// Releases is a range of the operator's versions, where not all start the image.
	Releases string `yaml:"releases"`

	// Always is set for an image that needs no resource. One with neither this nor Kinds is only optional.
	Always bool `yaml:"always"`
	// Kinds are the resources that start it, if they match When and have a value at the path Has.
	Kinds List[string] `yaml:"kinds"`
	When  fields.Match `yaml:"when"`
	Has   string       `yaml:"has"`

	Set Settings `yaml:"set"`
	// InConfig is set where the operator's configuration may name another image of this name, in some other way.
	InConfig bool `yaml:"inConfig"`
	// Variant is another name that it may have there.
	Variant string `yaml:"variant"`
}

// IsPinned reports whether the image has rows in the operator's table.
func (i *Image) IsPinned() bool { return len(i.Pinned) > 0 }

// IsStartedBy reports whether one of the operator's resources calls for the image.
func (i *Image) IsStartedBy(resource *yamldoc.Node) bool {
	if !slices.Contains(i.Kinds, resource.Text("kind")) || !i.When.Matches(resource) {
		return false
	}
	isSet := func(n *yamldoc.Node) bool { return !n.Is(yamldoc.Scalar) || n.Value != "" }
	return i.Has == "" || slices.ContainsFunc(fields.Follow(resource, i.Has), isSet)
}

// IsIn reports whether a release may start the image. One that is no version counts as later than any other.
func (i *Image) IsIn(release string) bool {
	if i.Releases == "" {
		return true
	}
	releases, err := semver.NewConstraint(i.Releases)
	if err != nil {
		return false
	}
	version, err := semver.NewVersion(release)
	if err != nil {
		return !strings.Contains(i.Releases, "<")
	}
	releases.IncludePrerelease = true
	return releases.Check(version)
}

// IsOwnImage reports whether a repository is the operator's, upstream or in a mirror.
func (o *Operator) IsOwnImage(repository string) bool {
	return slices.ContainsFunc(o.Runs, func(end string) bool {
		// Some mirrors join the parts of a path with dashes.
		isFlattened := strings.Contains(end, "/") &&
			strings.HasSuffix("-"+path.Base(repository), "-"+strings.ReplaceAll(end, "/", "-"))
		return isFlattened || strings.HasSuffix(repository, "/"+end)
	})
}

// Owns reports whether the resources of an apiVersion are the operator's.
func (o *Operator) Owns(apiVersion string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	return slices.Contains(o.Groups, group)
}

// Kinds returns those of the resources for which the operator may start an image.
func (o *Operator) Kinds() []string {
	var kinds []string
	for _, image := range o.Images {
		kinds = append(kinds, image.Kinds...)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// IsResource reports whether an object of one of those kinds is the operator's. One of another group is if an image
// says so by its apiVersion, as for a GatewayClass.
func (o *Operator) IsResource(apiVersion string, object *yamldoc.Node) bool {
	claims := func(image *Image) bool { return image.When["apiVersion"] != nil && image.IsStartedBy(object) }
	return o.Owns(apiVersion) || slices.ContainsFunc(o.Images, claims)
}
