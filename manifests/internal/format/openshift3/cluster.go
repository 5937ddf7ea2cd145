package openshift3

// This file works out what an inventory installs: which product, and which rows of the table.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// release is the one that the table is for.
const release = "3.11"

// The types of deployment.
const (
	origin     = "origin"
	enterprise = "openshift-enterprise"
)

// cluster is one inventory, and the Place of all its findings.
type cluster struct {
	env       *source.Env
	out       *source.Found
	inventory *ansible.Inventory
	// file is the inventory's main file.
	file  *source.File
	hosts []*ansible.Host
	// master is the host that runs most plays.
	master *ansible.Host

	// patch is that of the playbooks. patchIsAssumed is set when the user gave none.
	patch          int
	patchIsAssumed bool
	deploymentType string
	defaults       map[string]*yamldoc.Node

	uses map[*source.Finding]*use
	// listed holds the images so far, and invalid the variables that were reported for spoiling one.
	listed  map[useKey]bool
	invalid map[*ansible.Variable]bool
}

func (r *reader) newCluster(inventory *ansible.Inventory, file *source.File, out *source.Found) *cluster {
	hosts := inventory.Resolve(clusterGroup)
	patch, _ := Patch(r.version) // Format's caller has checked it
	c := &cluster{
		env:            r.env,
		out:            out,
		inventory:      inventory,
		file:           file,
		hosts:          hosts,
		master:         firstMaster(hosts),
		patch:          patch,
		patchIsAssumed: r.version == "",
		uses:           map[*source.Finding]*use{},
		listed:         map[useKey]bool{},
		invalid:        map[*ansible.Variable]bool{},
	}
	c.loadDefaults()
	return c
}

// firstMaster falls back on the first host of all.
func firstMaster(hosts []*ansible.Host) *ansible.Host {
	for _, host := range hosts {
		if host.In(mastersGroup) {
			return host
		}
	}
	return hosts[0]
}

func (c *cluster) viewOf(host *ansible.Host) view { return view{cluster: c, host: host} }

// loadDefaults takes the defaults for the patch and for the type of deployment, as far as that is known.
func (c *cluster) loadDefaults() {
	c.defaults = map[string]*yamldoc.Node{}
	for _, d := range table().Defaults {
		if d.covers(c.deploymentType, c.patch) {
			c.defaults[d.Name] = d.node()
		}
	}
}

func (c *cluster) defaultPattern() string { return c.defaults[patternVariable].Value }

// identify settles the product and its version, and reports whether images can be listed for them.
func (c *cluster) identify() bool {
	master := c.viewOf(c.master)
	deploymentType, known := c.findDeploymentType(master)
	if !known {
		return false
	}
	c.deploymentType = deploymentType
	c.loadDefaults()
	c.defaults[typeVariable] = yamldoc.Raw(deploymentType)

	tag, err := master.value(tagVariable)
	if err != nil {
		c.reportUnresolved(err)
		return false
	}
	if version := strings.TrimPrefix(tag, "v"); isOtherRelease(version) {
		c.reportOtherRelease(master.firstDefined(tagVariable, "openshift_version", "openshift_release"), version)
	}
	if c.patchIsAssumed {
		c.noteAssumedPlaybooks()
	}
	return true
}

func (c *cluster) findDeploymentType(master view) (deploymentType string, known bool) {
	variable := master.firstDefined(typeVariable, "deployment_type")
	if variable == nil {
		guess := origin
		if strings.Contains(master.lookup(patternVariable).Text(), componentPrefixes[enterprise]) {
			guess = enterprise
		}
		c.reportGuessedType(guess)
		return guess, true
	}
	value, err := master.render(variable)
	if err != nil {
		c.reportUnresolved(err)
		return "", false
	}
	if value != origin && value != enterprise {
		c.failUnknownType(variable, value)
		return "", false
	}
	return value, true
}

var majorMinor = regexp.MustCompile(`^\d+\.\d+`)

// isOtherRelease is false for a tag that is no version, such as latest.
func isOtherRelease(version string) bool {
	found := majorMinor.FindString(version)
	return found != "" && found != release
}

// hostsOf returns the hosts whose variables count for a component.
func (c *cluster) hostsOf(component *component) []*ansible.Host {
	var hosts []*ansible.Host
	for _, host := range c.hosts {
		if slices.ContainsFunc(component.Hosts, host.In) {
			hosts = append(hosts, host)
		}
	}
	if len(hosts) == 0 {
		return []*ansible.Host{c.master}
	}
	return hosts
}

func (c *cluster) hasHostIn(group string) bool {
	return slices.ContainsFunc(c.hosts, func(host *ansible.Host) bool { return host.In(group) })
}

// counts reports whether a row of the table counts on the view's host.
func (v view) counts(r row) bool {
	if !r.covers(v.deploymentType, v.patch) {
		return false
	}
	for _, condition := range r.When {
		if !v.holds(condition) {
			return false
		}
	}
	return true
}

func (v view) holds(condition string) bool {
	keyword, name, _ := strings.Cut(condition, " ")
	switch keyword {
	case "group":
		return v.hasHostIn(name)
	case "defined":
		return v.host.Variable(name) != nil
	case "not":
		return v.switchMayBe(name, false)
	default:
		return v.switchMayBe(condition, true)
	}
}

// switchMayBe reports whether a switch has the wanted setting. One that cannot be read is taken to have it,
// since an image too many costs only space.
func (v view) switchMayBe(name string, wanted bool) bool {
	if v.lookup(name) == nil {
		return !wanted // a switch with no default is off
	}
	value, err := v.value(name)
	if err != nil {
		v.warnUnreadableSwitch(err)
		return true
	}
	beforeComment, _, hasComment := strings.Cut(value, "#")
	if hasComment && ansible.IsTrue(strings.TrimSpace(beforeComment)) {
		v.warnCommentInSwitch(v.host.Variable(name), name)
		return true
	}
	return ansible.IsTrue(value) == wanted
}
