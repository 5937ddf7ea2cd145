package openshift3

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const (
	release = "3.11"
	// originBinaries is the version that every OKD 3.11 binary takes itself for.
	originBinaries = "v3.11.0"
)

// cluster is one inventory, and the Place of all its findings.
type cluster struct {
	*reader
	inventory *ansible.Inventory
	file      *source.File
	hosts     []*ansible.Host
	master    *ansible.Host
	patch     int
	kind      string // of deployment
	defaults  map[string]*yamldoc.Node

	out  *source.Found
	uses map[*source.Finding]*use
	seen map[use]bool
}

// use is how a finding came by its name.
type use struct {
	*component
	// variable overrides the default, and patternVariable is oreg_url's definition. Either may be nil.
	variable, patternVariable *ansible.Variable
	image                     ref.Ref
	view                      view
}

func newCluster(r *reader, inventory *ansible.Inventory, file *source.File) *cluster {
	c := &cluster{reader: r, inventory: inventory, file: file, hosts: inventory.Resolve(clusterGroup), uses: map[*source.Finding]*use{}, seen: map[use]bool{}}
	c.patch, _ = Patch(r.version)
	c.master = c.hosts[max(0, slices.IndexFunc(c.hosts, func(h *ansible.Host) bool { return h.In("masters") }))]
	c.loadDefaults()
	return c
}

func (c *cluster) loadDefaults() {
	c.defaults = map[string]*yamldoc.Node{}
	for _, d := range table().Defaults {
		if c.covers(d.row) {
			c.defaults[d.Name] = yamldoc.Raw(d.Value)
		}
	}
}

func (c *cluster) covers(r row) bool {
	return (r.Type == "" || r.Type == c.kind) && c.patch >= r.From && (r.Until == 0 || c.patch < r.Until)
}

func (c *cluster) at(variable *ansible.Variable) string {
	if variable == nil {
		return c.file.Label()
	}
	return variable.File.At(variable.Line)
}

func (c *cluster) unresolved(err error) {
	c.env.Unsupported(c.out, err.Error(), "write the value out")
}

func (c *cluster) list(out *source.Found) {
	c.out = out
	if !c.identify() {
		return
	}
	for _, component := range table().Images {
		if !c.covers(component.row) {
			continue
		}
		for _, host := range c.hostsOf(component) {
			if c.holds(component.row, host) {
				c.listComponent(component, host)
			}
		}
	}
	c.listOthers()
	c.aliasForCluster()
	for _, r := range table().Unlisted {
		if c.holds(r.row, c.master) {
			out.Notef(source.Warning, "%s installs %s\n  hint: add those images with --image, and give the nodes mirror rules for them", c.file.Label(), r.Text)
		}
	}
	for _, r := range table().Remaining {
		if c.holds(r.row, c.master) {
			out.Notef(source.Unmoved, "%s: %s", c.file.Label(), r.Text)
		}
	}
}

// identify settles the product and its version, and reports whether the table is for them.
func (c *cluster) identify() bool {
	v := view{cluster: c, host: c.master}
	variable := cmp.Or(c.master.Variable(typeVariable), c.master.Variable("deployment_type"))
	var err error
	if variable == nil {
		if c.kind = origin; strings.Contains(v.lookup(patternVariable).Text(), "ose-") {
			c.kind = enterprise
		}
		c.out.Notef(source.Warning, "%s does not set %s; taking it for %s\n  hint: set it in the inventory, even if the command line does", c.file.Label(), typeVariable, c.kind)
	} else if c.kind, err = v.render(variable); err != nil {
		c.unresolved(err)
		return false
	} else if c.kind != origin && c.kind != enterprise {
		c.out.Errorf("%s: %s is %q\n  hint: write %s or %s, with no comment after it", c.at(variable), variable.Name, c.kind, origin, enterprise)
		return false
	}
	c.loadDefaults()
	c.defaults[typeVariable] = yamldoc.Raw(c.kind)
	tag, err := v.value(tagVariable)
	if err != nil {
		c.unresolved(err)
		return false
	}
	if version := strings.TrimPrefix(tag, "v"); majorMinor.MatchString(version) && majorMinor.FindString(version) != release {
		at := c.at(cmp.Or(c.master.Variable(tagVariable), c.master.Variable("openshift_version"), c.master.Variable("openshift_release")))
		c.env.Unsupported(c.out, at+": this inventory is for "+version+", and airgap knows only the images of "+release, "give that release's images as a list")
	}
	if c.version == "" {
		c.out.Notef(source.Info, "%s: assuming the playbooks of openshift-ansible %s.%d, the tip of release-%[2]s; choose others with --openshift-ansible", c.file.Label(), release, c.patch)
	}
	return true
}

var majorMinor = regexp.MustCompile(`^\d+\.\d+`)

func (c *cluster) hostsOf(component *component) []*ansible.Host {
	hosts := slices.DeleteFunc(slices.Clone(c.hosts), func(h *ansible.Host) bool { return !slices.ContainsFunc(component.Hosts, h.In) })
	if len(hosts) == 0 {
		return []*ansible.Host{c.master}
	}
	return hosts
}

// holds reports whether a row counts on a host. A switch that cannot be read is taken to call for the
// image, since one too many costs only space.
func (c *cluster) holds(r row, host *ansible.Host) bool {
	v := view{cluster: c, host: host}
	return c.covers(r) && !slices.ContainsFunc(r.When, func(condition string) bool {
		word, name, _ := strings.Cut(condition, " ")
		switch name = cmp.Or(name, word); {
		case word == "group":
			return !slices.ContainsFunc(c.hosts, func(h *ansible.Host) bool { return h.In(name) })
		case word == "defined":
			return host.Variable(name) == nil
		case v.lookup(name) == nil:
			return word != "not"
		}
		value, err := v.value(name)
		if err != nil {
			c.out.Notef(source.Warning, "%s; the images that it may call for are listed", err)
			return false
		}
		if before, _, commented := strings.Cut(value, "#"); commented && ansible.IsTrue(strings.TrimSpace(before)) {
			c.out.Notef(source.Warning, "%s: Ansible takes the comment for part of the value of %s, which makes it false; the images that it may call for are listed\n  hint: move the comment to a line of its own", c.at(host.Variable(name)), name)
			return false
		}
		return ansible.IsTrue(value) == (word == "not")
	})
}

func (c *cluster) listComponent(component *component, host *ansible.Host) {
	u := use{component: component, patternVariable: host.Variable(patternVariable), view: view{cluster: c, host: host}}
	if u.patternVariable != nil {
		var err error
		if u.view.pattern, err = u.view.render(u.patternVariable); err != nil {
			c.unresolved(err)
			return
		} else if !strings.Contains(u.view.pattern, componentMark) {
			c.out.Errorf("%s: %s has no %s\n  hint: write it as in %s", c.at(u.patternVariable), patternVariable, componentMark, c.defaults[patternVariable].Value)
			return
		}
	}
	for _, name := range component.Variables {
		u.variable = cmp.Or(u.variable, host.Variable(name))
	}
	instances := host.Variable(component.Instances)
	if instances == nil {
		c.add(u)
		return
	}
	if !instances.Value.Is(yamldoc.List) {
		c.unresolved(&fault{instances, errors.New("it is not a list")})
	}
	for _, variable := range instances.Fields("images") {
		instance := u
		if variable == nil {
			c.out.Notef(source.Warning, "%s: an item of %s has no images, so oc takes its own default on the internet\n  hint: give it 'images', with the value of %s", c.at(instances), instances.Name, patternVariable)
		} else if !refersTo(variable, component.Variables[0]) {
			instance.variable = variable
		}
		c.add(instance)
	}
}

// refersTo reports whether a value is just another variable.
func refersTo(variable *ansible.Variable, name string) bool {
	return strings.ReplaceAll(variable.Value.Value, " ", "") == "{{"+name+"}}"
}

func (c *cluster) add(u use) {
	name, err := u.view.spell(u.component, u.variable)
	if errors.Is(err, errNoName) {
		c.out.Notef(source.Warning, "%s: the playbooks cannot name %s from this %s; its usual image is listed\n  hint: set %s", c.at(u.patternVariable), u.Name, patternVariable, u.Variables[0])
		name, err = u.view.with("").spell(u.component, nil)
	}
	if err != nil {
		c.unresolved(err)
		return
	}
	cause := u.variable
	if cause == nil && (u.Image == "" || u.Follows != "") {
		cause = u.patternVariable
	}
	if u.image, err = ref.Parse(name); err != nil {
		cause = cmp.Or(cause, u.view.host.Variable(tagVariable))
		hint := "correct the value"
		if strings.Contains(name, "#") {
			hint = "move the comment to a line of its own, since Ansible takes it for part of the value"
		}
		// One fault in oreg_url or the tag would else be reported for every image.
		if key := (use{variable: cause}); !c.seen[key] {
			c.seen[key] = true
			c.out.Errorf("%s: %w\n  hint: %s", c.at(cause), err, hint)
		}
		return
	}
	if u.Follows == "host" && u.variable == nil && runtimes.OnInternet(u.image.Host) && strings.Count(u.image.Path, "/") == 1 && !strings.HasPrefix(u.Image, u.image.Host+"/") {
		c.out.Notef(source.Warning, "%s: the playbooks take %s from the registry in %s, and %s may not exist\n  hint: set %s", c.at(cause), u.Name, patternVariable, u.image, u.Variables[len(u.Variables)-1])
	}
	// Hosts that agree give one finding.
	if key := (use{component: u.component, variable: u.variable, patternVariable: u.patternVariable, image: u.image}); !c.seen[key] {
		c.seen[key] = true
		c.record(&u, name, cmp.Or(cause, u.view.host.Variable(typeVariable)))
	}
}

func (c *cluster) record(u *use, name string, cause *ansible.Variable) *source.Finding {
	f := &source.Finding{Ref: u.image, Source: c.upstream(u), Origin: c.file.Origin(0, "openshift-ansible", u.Name), Place: c}
	if cause != nil {
		f.Origin = cause.File.Origin(cause.Line, f.Origin.Rule, u.Name)
	}
	if u.variable != nil && u.variable.Value.Value == name {
		f.Spelling = name
	}
	if u.Pause {
		f.Roles = []record.Role{{Kind: record.RolePause, Runtime: runtimes.CRIO, Release: release}, {Kind: record.RolePause, Runtime: runtimes.Kubelet, Release: release}}
	}
	c.uses[f] = u
	c.out.Add(f)
	return f
}

// upstream returns the image that a use stood for before any rewrite. Where oreg_url was rewritten, that is
// not always the name taken back: a component switched on since may get a name that no source ever had.
func (c *cluster) upstream(u *use) ref.Ref {
	mapping, taken := c.env.Mapping, c.env.Source(u.image)
	if _, bundled := c.env.Bundles.Find(taken); bundled || mapping == nil || len(u.Variables) == 0 && u.variable != nil {
		return taken
	}
	usual, fault := u.view.with("").image(u.component, nil)
	if target, _ := mapping.Target(usual); fault == nil && target == u.image {
		return usual // which holds in the layouts that lose the source's host, too
	}
	if u.variable != nil {
		return taken
	}
	earlier := movePattern(u.view.pattern, c.env.Source)
	if standard := c.defaults[patternVariable].Value; u.view.pattern != standard && u.view.pattern == c.moved(standard) {
		earlier = ""
	}
	if image, err := u.view.with(earlier).image(u.component, nil); err == nil && earlier != u.view.pattern {
		return image
	}
	return taken
}

// moved returns a pattern for the site's registry.
func (c *cluster) moved(pattern string) string {
	if c.env.Mapping == nil {
		return pattern
	}
	return movePattern(pattern, func(image ref.Ref) ref.Ref {
		target, _ := c.env.Mapping.Target(image) // the moves have been checked
		return cmp.Or(target, image)
	})
}

var imageVariable = regexp.MustCompile(`(?:^|_)image(?:_name|_path|_url)?$`)

// listOthers adds the variables that look like images and that the table does not know, such as those of
// the site's own plays.
func (c *cluster) listOthers() {
	known := map[string]bool{}
	for _, component := range table().Images {
		for _, name := range component.Variables {
			known[name] = true
		}
	}
	for _, host := range c.hosts {
		for _, name := range host.Names() {
			u := use{variable: host.Variable(name)}
			if known[name] || !imageVariable.MatchString(name) || c.seen[u] {
				continue
			}
			c.seen[u] = true
			u.component, u.view = &component{Name: name}, view{cluster: c, host: host}
			value, err := u.view.render(u.variable)
			if err != nil && u.variable.Value.Is(yamldoc.Scalar) {
				c.out.Notef(source.Warning, "%s\n  hint: if it is an image, add that with --image", err)
			} else if u.image, err = ref.Parse(value); err == nil && fields.LooksLikeImage(value) {
				c.record(&u, value, u.variable).Likely = true
			}
		}
	}
}

// aliasForCluster deals with the images that the cluster names by itself. It gets oreg_url with ${version}
// still in it, and fills in the version of its binaries, not openshift_image_tag.
func (c *cluster) aliasForCluster() {
	for _, f := range c.out.Findings {
		u := c.uses[f]
		switch {
		case u == nil || !u.ByCluster || u.view.pattern != "" && !strings.Contains(u.view.pattern, versionMark):
		case c.kind == origin && f.Ref.Tag == "v"+release:
			f.Tags = []string{originBinaries}
		case c.kind == origin && f.Ref.Tag != originBinaries || c.kind == enterprise && f.Ref.Tag == "v"+release:
			c.out.Notef(source.Warning, "%s: nodes pull pod, deployer and docker-builder with the exact version of their RPMs as the tag, not %s\n  hint: set %s to that version, or write the tag in place of %s in %s",
				c.file.Label(), f.Ref.Tag, tagVariable, versionMark, patternVariable)
		}
	}
}
