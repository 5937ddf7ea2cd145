package openshift3

// This file lists the images of an inventory.

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// use is a component on one host, and how it came by its image.
type use struct {
	useKey
	view view
}

// useKey is all of a use but the host, so that hosts which agree give one finding.
type useKey struct {
	component *component
	// override is the variable that names the image, and patternDefinition is that of oreg_url. Either may be nil.
	override, patternDefinition *ansible.Variable
	image                       ref.Ref
}

// cause returns the variable that decides the image's name, or nil if the playbooks alone do.
func (u *use) cause() *ansible.Variable {
	if u.override == nil && u.component.dependsOnPattern() {
		return u.patternDefinition
	}
	return u.override
}

func (c *cluster) list() {
	if !c.identify() {
		return
	}
	for _, component := range table().Images {
		c.listComponent(component)
	}
	c.listUnknownVariables()
	c.addClusterTags()
	c.giveRemarks()
}

func (c *cluster) listComponent(component *component) {
	for _, host := range c.hostsOf(component) {
		if v := c.viewOf(host); v.counts(component.row) {
			c.listOnHost(component, v)
		}
	}
}

func (c *cluster) listOnHost(component *component, v view) {
	u := use{view: v}
	u.component = component
	u.override = v.firstDefined(component.Variables...)
	u.patternDefinition = v.host.Variable(patternVariable)
	if u.patternDefinition != nil {
		pattern, usable := c.readPattern(u.patternDefinition, v)
		if !usable {
			return
		}
		u.view = v.withPattern(pattern)
	}
	if instances := v.host.Variable(component.Instances); instances != nil {
		c.listInstances(u, instances)
		return
	}
	c.listUse(u)
}

func (c *cluster) readPattern(definition *ansible.Variable, v view) (pattern string, usable bool) {
	pattern, err := v.render(definition)
	if err != nil {
		c.reportUnresolved(err)
		return "", false
	}
	if !strings.Contains(pattern, componentMark) {
		c.failPatternWithoutComponent(definition)
		return "", false
	}
	return pattern, true
}

// listInstances lists a component of which there are several, such as routers, each with an image of its own.
func (c *cluster) listInstances(common use, instances *ansible.Variable) {
	if !instances.Value.Is(yamldoc.List) {
		c.reportUnresolved(&variableError{variable: instances, cause: errors.New("it is not a list")})
		return
	}
	for _, own := range instances.Fields("images") {
		instance := common
		if own == nil {
			c.reportInstanceWithoutImage(instances)
		} else if !refersTo(own, common.component.Variables[0]) {
			instance.override = own
		}
		c.listUse(instance)
	}
}

// refersTo reports whether a value is just another variable.
func refersTo(variable *ansible.Variable, name string) bool {
	return strings.ReplaceAll(variable.Value.Value, " ", "") == "{{"+name+"}}"
}

func (c *cluster) listUse(u use) {
	name, err := u.view.imageName(u.component, u.override)
	if errors.Is(err, errNoName) {
		c.warnPatternCannotName(&u)
		name, err = u.view.withPattern("").imageName(u.component, nil)
	}
	if err != nil {
		c.reportUnresolved(err)
		return
	}
	u.image, err = ref.Parse(name)
	if err != nil {
		c.failInvalidName(cmp.Or(u.cause(), u.view.host.Variable(tagVariable)), name, err)
		return
	}
	if u.isOnWrongPublicRegistry() {
		c.warnImageMayNotExist(&u)
	}
	if !c.listed[u.useKey] {
		c.listed[u.useKey] = true
		c.addFinding(&u, name)
	}
}

// isOnWrongPublicRegistry reports whether oreg_url has moved an image to a public registry that is not its own.
func (u *use) isOnWrongPublicRegistry() bool {
	if u.component.Follows != followsHost || u.override != nil {
		return false
	}
	own, _ := u.view.withPattern("").defaultImage(u.component)
	hasMoved := own.Host != u.image.Host
	// A longer path is somebody's mirror on that registry.
	hasOriginalPath := strings.Count(u.image.Path, "/") == 1
	return hasMoved && hasOriginalPath && runtimes.OnInternet(u.image.Host)
}

const findingRule = "openshift-ansible"

func (c *cluster) addFinding(u *use, name string) *source.Finding {
	finding := &source.Finding{
		Ref:    u.image,
		Source: c.upstream(u),
		Origin: c.file.Origin(0, findingRule, u.component.Name),
		Place:  c,
	}
	if cause := cmp.Or(u.cause(), u.view.host.Variable(typeVariable)); cause != nil {
		finding.Origin = cause.File.Origin(cause.Line, findingRule, u.component.Name)
	}
	if u.override != nil && u.override.Value.Value == name {
		finding.Spelling = name
	}
	if u.component.Pause {
		finding.Roles = []record.Role{
			{Kind: record.RolePause, Runtime: runtimes.CRIO, Release: release},
			{Kind: record.RolePause, Runtime: runtimes.Kubelet, Release: release},
		}
	}
	c.uses[finding] = u
	c.out.Add(finding)
	return finding
}

var imageVariableName = regexp.MustCompile(`(?:^|_)image(?:_name|_path|_url)?$`)

// listUnknownVariables adds the variables that look like images and that the table does not know, such as those of
// the site's own plays.
func (c *cluster) listUnknownVariables() {
	known := variablesInTable()
	seen := map[*ansible.Variable]bool{}
	for _, host := range c.hosts {
		for _, name := range host.Names() {
			variable := host.Variable(name)
			isUnknownImage := !known[name] && imageVariableName.MatchString(name)
			if isUnknownImage && !seen[variable] {
				seen[variable] = true
				c.listUnknownVariable(variable, c.viewOf(host))
			}
		}
	}
}

func variablesInTable() map[string]bool {
	names := map[string]bool{}
	for _, component := range table().Images {
		for _, name := range component.Variables {
			names[name] = true
		}
	}
	return names
}

func (c *cluster) listUnknownVariable(variable *ansible.Variable, v view) {
	if !variable.Value.Is(yamldoc.Scalar) {
		return
	}
	value, err := v.render(variable)
	if err != nil {
		c.reportUnresolved(err)
		return
	}
	image, err := ref.Parse(value)
	if err != nil || !fields.LooksLikeImage(value) {
		return
	}
	key := useKey{component: &component{Name: variable.Name}, override: variable, image: image}
	finding := c.addFinding(&use{useKey: key, view: v}, value)
	finding.Likely = true
}

const (
	// releaseTag is the default tag, which moves with each patch.
	releaseTag = "v" + release
	// originBinaries is the version that every OKD 3.11 binary takes itself for.
	originBinaries = "v3.11.0"
)

// addClusterTags deals with the images that the cluster names by itself. It gets oreg_url with ${version}
// still in it, and fills in the version of its binaries, not openshift_image_tag.
func (c *cluster) addClusterTags() {
	for _, finding := range c.out.Findings {
		u := c.uses[finding]
		if u == nil || !u.isTaggedByCluster() {
			continue
		}
		tag := finding.Ref.Tag
		if c.deploymentType == origin && tag == releaseTag {
			finding.Tags = []string{originBinaries}
		} else if c.differsFromBinaries(tag) {
			c.reportClusterUsesOtherTag(tag)
		}
	}
}

func (u *use) isTaggedByCluster() bool {
	return u.component.ByCluster && strings.Contains(u.view.effectivePattern(), versionMark)
}

// differsFromBinaries reports whether a tag is sure not to be the version of the cluster's binaries.
func (c *cluster) differsFromBinaries(tag string) bool {
	if c.deploymentType == origin {
		return tag != originBinaries
	}
	return tag == releaseTag
}

func (c *cluster) giveRemarks() {
	master := c.viewOf(c.master)
	for _, r := range table().Unlisted {
		if master.counts(r.row) {
			c.reportUnlistedAddOn(r)
		}
	}
	for _, r := range table().Remaining {
		if master.counts(r.row) {
			c.noteRemainingWork(r)
		}
	}
}
