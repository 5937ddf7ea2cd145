package openshift3

// This file describes components.yaml, the table of what the playbooks install.

import (
	_ "embed"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
)

//go:embed components.yaml
var tableText string

// playbooks is the whole table.
type playbooks struct {
	Defaults []defaultValue
	Images   []*component
	// Unlisted are the add-ons whose images cannot be listed, and Remaining what a rewrite cannot solve.
	Unlisted, Remaining []remark
}

var table = sync.OnceValue(func() *playbooks {
	var p playbooks
	decoder := yaml.NewDecoder(strings.NewReader(tableText))
	decoder.KnownFields(true)
	if err := decoder.Decode(&p); err != nil {
		panic(err) // the text is part of the program, and every test of this package reads it
	}
	return &p
})

// row says for which installs a line of the table counts.
type row struct {
	// Type is that of the deployment, or "" for both.
	Type string
	// The row counts from the patch From, and before the patch Until. An Until of 0 is none.
	From, Until int
	// When holds conditions: a switch, "not SWITCH", "defined VARIABLE" or "group NAME".
	When []string
}

// covers reports whether the row is for a type of deployment and a patch of the playbooks.
func (r row) covers(deploymentType string, patch int) bool {
	isForType := r.Type == "" || r.Type == deploymentType
	hasEnded := r.Until != 0 && patch >= r.Until
	return isForType && patch >= r.From && !hasEnded
}

// defaultValue is what the playbooks give a variable that the inventory leaves out.
type defaultValue struct {
	row         `yaml:",inline"`
	Name, Value string
	// IsMap is set if Value is the YAML of a map.
	IsMap bool `yaml:"isMap"`
}

func (d defaultValue) node() *yamldoc.Node {
	if !d.IsMap {
		return yamldoc.Raw(d.Value)
	}
	documents, _ := yamldoc.Parse(d.Value) // every test of this package reads it
	return documents[0]
}

// remark is something to tell the user of an install.
type remark struct {
	row       `yaml:",inline"`
	Text, Fix string
}

// component is an image, and how the playbooks come by its name.
type component struct {
	row `yaml:",inline"`
	// Name fills in ${component}.
	Name string
	// Hosts are the groups whose variables count. Without any it is the first master, which runs most plays.
	Hosts []string
	// Variables override the default. The first that is defined counts, and the last is the one to add.
	Variables []string
	// Instances is a variable whose items each have an "images" key of their own.
	Instances string

	// Image is the default where that is not made from oreg_url.
	Image string
	// Follows says what a set oreg_url does to Image all the same: followsHost, followsPattern or nothing.
	Follows string
	// Bare drops the origin- or ose- before the name.
	Bare bool
	// Replace holds other pairs of texts to replace in oreg_url.
	Replace [][2]string
	// Tag fills in ${version}, or follows an Image that has none. It is openshift_image_tag by default.
	Tag string
	// Untagged is set where the variable takes a repository, and Tag is added to any value.
	Untagged bool

	// Pause is set for a pod's sandbox image.
	Pause bool
	// ByCluster is set where the cluster gets oreg_url itself, and fills in the version of its own binaries.
	ByCluster bool `yaml:"byCluster"`
}

const (
	followsHost    = "host"    // oreg_url replaces the image's registry
	followsPattern = "pattern" // oreg_url replaces all of the image
)

// variableToAdd returns the variable by which a rewrite names the image. The component must have one.
func (c *component) variableToAdd() string { return c.Variables[len(c.Variables)-1] }

// dependsOnPattern reports whether oreg_url has a say in the component's default name.
func (c *component) dependsOnPattern() bool { return c.Image == "" || c.Follows != "" }

// hasOwnRules reports whether the name follows oreg_url in another way than by ${component}.
func (c *component) hasOwnRules() bool { return c.Follows != "" || c.Replace != nil }

const (
	// newestPatch is the tip of the release-3.11 branch, after which the playbooks no longer changed.
	newestPatch = 1159
	// firstPatch is the commit that the tag v3.11.0 is on.
	firstPatch = 22
)

var checkoutName = regexp.MustCompile(`^(?:openshift-ansible-|v)?3\.11\.(\d{1,5})(?:-.*)?$`)

// Patch returns N for a version of the playbooks: 3.11.N, a git tag, or "" or release-3.11 for the newest.
func Patch(version string) (int, error) {
	if version == "" || version == "release-3.11" {
		return newestPatch, nil
	}
	match := checkoutName.FindStringSubmatch(version)
	if match == nil {
		return 0, hint.Errorf("--openshift-ansible %q is not a version of the 3.11 playbooks", version).
			WithFix("give 3.11.N, as 'rpm -q openshift-ansible' " +
				"or the checkout's .tito/packages/openshift-ansible shows it")
	}
	if match[1] == "0" {
		return firstPatch, nil
	}
	return strconv.Atoi(match[1])
}
