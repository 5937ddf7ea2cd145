package openshift3

import (
	_ "embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed components.yaml
var tableText string

// newestPatch is the tip of the release-3.11 branch, after which the playbooks no longer changed.
const newestPatch = 1159

// row says for which installs a line of the table counts.
type row struct {
	Type        string // of deployment, or "" for both
	From, Until int    // patch numbers; an Until of 0 is none
	// When holds conditions: a switch, "not SWITCH", "defined VARIABLE" or "group NAME".
	When []string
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

	// Image is the default where that is not made from oreg_url. Follows says what a set oreg_url does to it
	// all the same: "host" replaces its registry, and "pattern" all of it.
	Image, Follows string
	// Bare drops the origin- or ose- before the name. Replace holds other pairs of texts to replace in oreg_url.
	Bare    bool
	Replace [][2]string
	// Tag fills in ${version}, or follows an Image that has none. It is openshift_image_tag by default.
	Tag string
	// Untagged is set where the variable takes a repository, and Tag is added to any value.
	Untagged bool

	Pause bool
	// ByCluster is set where the cluster gets oreg_url itself, and fills in the version of its own binaries.
	ByCluster bool `yaml:"byCluster"`
}

type remark struct {
	row  `yaml:",inline"`
	Text string
}

type playbooks struct {
	Defaults []struct {
		row         `yaml:",inline"`
		Name, Value string
	}
	Images              []*component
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

var checkoutName = regexp.MustCompile(`^(?:openshift-ansible-|v)?3\.11\.(\d{1,5})(?:-.*)?$`)

// Patch returns N for a version of the playbooks: 3.11.N, a git tag, or "" or release-3.11 for the newest.
func Patch(version string) (int, error) {
	switch m := checkoutName.FindStringSubmatch(version); {
	case version == "" || version == "release-3.11":
		return newestPatch, nil
	case m == nil:
		return 0, fmt.Errorf("--openshift-ansible %q is not a version of the 3.11 playbooks\n  hint: give 3.11.N, as 'rpm -q openshift-ansible' or the checkout's .tito/packages/openshift-ansible shows it", version)
	case m[1] == "0":
		return 22, nil // the tag v3.11.0 is on the commit of 3.11.22
	default:
		return strconv.Atoi(m[1])
	}
}
