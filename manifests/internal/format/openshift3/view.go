package openshift3

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	typeVariable    = "openshift_deployment_type"
	tagVariable     = "openshift_image_tag"
	patternVariable = "oreg_url"

	componentMark = "${component}"
	versionMark   = "${version}"

	origin     = "origin"
	enterprise = "openshift-enterprise"
)

// view is the variables as the playbooks see them on one host.
type view struct {
	*cluster
	host *ansible.Host
	// pattern is the value of oreg_url, or "" where that is not set.
	pattern string
}

// fault is a variable whose value cannot be worked out.
type fault struct {
	variable *ansible.Variable
	cause    error
}

func (f *fault) Error() string {
	return fmt.Sprintf("%s: cannot work out %s: %s", f.variable.File.At(f.variable.Line), f.variable.Name, f.cause)
}

func (v view) lookup(name string) *yamldoc.Node {
	if variable := v.host.Variable(name); variable != nil {
		return variable.Value
	}
	if name == patternVariable { // the playbooks keep its default under another name
		return nil
	}
	return v.defaults[name]
}

func (v view) render(variable *ansible.Variable) (string, error) {
	s, err := ansible.Render(variable.Value, v.lookup)
	if err != nil {
		return "", &fault{variable, err}
	}
	return strings.TrimSpace(s), nil
}

// expand renders a text of the table. A failure is put down to the inventory's variable behind it.
func (v view) expand(template string) (string, error) {
	var culprit *ansible.Variable
	s, err := ansible.Render(yamldoc.Raw(template), func(name string) *yamldoc.Node {
		if variable := v.host.Variable(name); variable != nil && culprit == nil {
			if _, err := v.render(variable); err != nil {
				culprit = variable
			}
		}
		return v.lookup(name)
	})
	if err != nil && culprit != nil {
		err = &fault{culprit, err}
	}
	return s, err
}

func (v view) value(name string) (string, error) { return v.expand("{{ " + name + " }}") }

// errNoName is for an oreg_url that lacks the words which the playbooks replace to name a component.
var errNoName = errors.New("no name")

// spell returns the name that the playbooks give a component: from variable, or by default if that is nil.
func (v view) spell(c *component, variable *ansible.Variable) (name string, err error) {
	tag, err := v.expand(cmp.Or(c.Tag, "{{ "+tagVariable+" }}"))
	if err != nil {
		return "", err
	}
	switch {
	case variable != nil:
		name, err = v.render(variable)
	case c.Image != "" && (c.Follows != "pattern" || v.pattern == ""):
		name, err = v.expand(c.Image)
		if c.Follows == "host" {
			name = v.rehost(name)
		} else if c.Tag != "" && !c.Untagged {
			name += ":" + tag
		}
	default:
		name, err = v.fromPattern(c)
	}
	if c.Untagged {
		name += ":" + tag
	}
	return strings.NewReplacer(componentMark, c.Name, versionMark, tag).Replace(name), err
}

func (v view) fromPattern(c *component) (string, error) {
	name, replacements := cmp.Or(v.pattern, v.defaults[patternVariable].Value), c.Replace
	if c.Bare {
		replacements = [][2]string{{map[string]string{origin: "origin-", enterprise: "ose-"}[v.kind] + componentMark, c.Name}}
	}
	for _, r := range replacements {
		name = strings.ReplaceAll(name, r[0], r[1])
	}
	if replacements != nil && strings.Contains(name, componentMark) {
		return "", errNoName
	}
	if colon := strings.LastIndexByte(name, ':'); c.Untagged && colon > strings.LastIndexByte(name, '/') {
		name = name[:colon]
	}
	return name, nil
}

// rehost gives an image what precedes the last two parts of oreg_url. As in the playbooks, it does so only
// if there is a dot in that, so that registry:5000 leaves the image on the internet.
func (v view) rehost(image string) string {
	// Early playbooks took only the host, and then only from a pattern of three parts or more.
	const keepsPathSince, takesShortSince = 35, 100
	parts := strings.Split(v.pattern, "/")
	prefix := parts[0]
	if v.patch >= keepsPathSince {
		prefix = strings.Join(parts[:max(1, len(parts)-2)], "/")
	}
	if !strings.Contains(prefix, ".") || len(parts) < 3 && v.patch < takesShortSince {
		return image
	}
	_, path, _ := strings.Cut(image, "/")
	return prefix + "/" + path
}

// image is spell, parsed.
func (v view) image(c *component, variable *ansible.Variable) (ref.Ref, error) {
	name, err := v.spell(c, variable)
	if err != nil {
		return ref.Ref{}, err
	}
	return ref.Parse(name)
}

// with returns the view with another value of oreg_url.
func (v view) with(pattern string) view {
	v.pattern = pattern
	return v
}

// movePattern returns a pattern with its repository changed as move changes that of an image made from it.
func movePattern(pattern string, move func(ref.Ref) ref.Ref) string {
	// Every install has this image, so the bundles of earlier trips know where it came from.
	const sample = "control-plane"
	image, err := ref.Parse(strings.NewReplacer(componentMark, sample, versionMark, "v").Replace(pattern))
	if err != nil || !strings.Contains(pattern, componentMark) {
		return pattern
	}
	moved := move(image).Repository()
	at := strings.LastIndex(moved, sample)
	if at < 0 || moved == image.Repository() {
		return pattern
	}
	return moved[:at] + componentMark + moved[at+len(sample):] + pattern[source.RepositoryEnd(pattern):]
}
