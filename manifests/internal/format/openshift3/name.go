package openshift3

// This file names a component's image as the playbooks do.

import (
	"cmp"
	"errors"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// The marks in a pattern such as oreg_url.
const (
	componentMark = "${component}"
	versionMark   = "${version}"
)

func fillPattern(pattern, component, version string) string {
	return strings.NewReplacer(componentMark, component, versionMark, version).Replace(pattern)
}

// errNoName is for an oreg_url that lacks the words which the playbooks replace to name a component.
var errNoName = errors.New("no name")

// imageName returns the name that the playbooks give a component: from override, or by default if that is nil.
func (v view) imageName(c *component, override *ansible.Variable) (string, error) {
	tag, err := v.tagOf(c)
	if err != nil {
		return "", err
	}
	name, err := v.unfilledName(c, override, tag)
	if err != nil {
		return "", err
	}
	if c.Untagged {
		name += ":" + tag
	}
	return fillPattern(name, c.Name, tag), nil
}

// defaultImage returns the image of a component that no variable overrides. It reports false if there is none.
func (v view) defaultImage(c *component) (ref.Ref, bool) {
	name, err := v.imageName(c, nil)
	if err != nil {
		return ref.Ref{}, false
	}
	image, err := ref.Parse(name)
	return image, err == nil
}

func (v view) tagOf(c *component) (string, error) {
	if c.Tag == "" {
		return v.value(tagVariable)
	}
	return v.expand(c.Tag)
}

// unfilledName returns the component's name with any marks still in it.
func (v view) unfilledName(c *component, override *ansible.Variable, tag string) (string, error) {
	if override != nil {
		return v.render(override)
	}
	patternWins := c.Follows == followsPattern && v.pattern != ""
	if c.Image == "" || patternWins {
		return v.nameFromPattern(c)
	}
	name, err := v.expand(c.Image)
	if err != nil {
		return "", err
	}
	if c.Follows == followsHost {
		return v.withPatternsHost(name), nil
	}
	if c.Tag != "" && !c.Untagged {
		name += ":" + tag
	}
	return name, nil
}

// effectivePattern returns oreg_url, or its default.
func (v view) effectivePattern() string { return cmp.Or(v.pattern, v.defaultPattern()) }

// componentPrefixes stand before ${component} in the default pattern of each type of deployment.
var componentPrefixes = map[string]string{origin: "origin-", enterprise: "ose-"}

func (v view) nameFromPattern(c *component) (string, error) {
	replacements := c.Replace
	if c.Bare {
		replacements = [][2]string{{componentPrefixes[v.deploymentType] + componentMark, c.Name}}
	}
	name := v.effectivePattern()
	for _, pair := range replacements {
		name = strings.ReplaceAll(name, pair[0], pair[1])
	}
	if replacements != nil && strings.Contains(name, componentMark) {
		return "", errNoName
	}
	if c.Untagged {
		return withoutTag(name), nil
	}
	return name, nil
}

// withoutTag cuts at the last colon, unless that is a port's.
func withoutTag(name string) string {
	colon := strings.LastIndexByte(name, ':')
	if colon <= strings.LastIndexByte(name, '/') {
		return name
	}
	return name[:colon]
}

// Early playbooks took only the host from oreg_url, and then only if an owner and a name followed it.
const (
	keepsPathSince  = 35
	takesShortSince = 100
	ownerAndName    = 2 // parts of a path
)

// withPatternsHost gives an image what precedes the owner and name in oreg_url. As in the playbooks, it does so only
// if there is a dot in that, so that registry:5000 leaves the image on the internet.
func (v view) withPatternsHost(image string) string {
	parts := strings.Split(v.pattern, "/")
	isShort := len(parts) <= ownerAndName
	if isShort && v.patch < takesShortSince {
		return image
	}
	prefix := parts[0]
	if !isShort && v.patch >= keepsPathSince {
		prefix = strings.Join(parts[:len(parts)-ownerAndName], "/")
	}
	if !strings.Contains(prefix, ".") {
		return image
	}
	_, path, _ := strings.Cut(image, "/")
	return prefix + "/" + path
}

// movePattern returns a pattern with its repository changed as move changes that of an image made from it.
func movePattern(pattern string, move func(ref.Ref) ref.Ref) string {
	// Every install has this image, so the bundles of earlier trips know where it came from.
	const sample = "control-plane"
	image, err := ref.Parse(fillPattern(pattern, sample, "v"))
	if err != nil || !strings.Contains(pattern, componentMark) {
		return pattern
	}
	moved := move(image).Repository()
	at := strings.LastIndex(moved, sample)
	if at < 0 || moved == image.Repository() {
		return pattern
	}
	repository := moved[:at] + componentMark + moved[at+len(sample):]
	return repository + versionOf(pattern)
}

// versionOf returns the tag and digest of a name as it is written, with the separator before them.
func versionOf(name string) string { return name[source.RepositoryEnd(name):] }
