package operator

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/operators"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const clusterServiceVersion = "ClusterServiceVersion"

// podPaths say where the kinds that usually run operators have their pods.
var podPaths = map[string]string{
	"Deployment":          "spec.template.spec",
	"StatefulSet":         "spec.template.spec",
	clusterServiceVersion: "spec.install.spec.deployments.*.spec.template.spec",
}

// install is one copy of an operator.
type install struct {
	operator *operators.Operator
	inputs   *inputs
	table    operators.Table
	// release is "" if nothing tells it.
	release string

	// These are unset for an operator that only its resources speak of.
	workload  *source.Object
	container *yamldoc.Node
	image     ref.Ref
}

// installs returns the containers among the inputs that run the operator.
func (s *survey) installs() []*install {
	var own []*source.Finding
	for _, repository := range s.inputs.upstream {
		if s.operator.IsOwnImage(repository) {
			own = append(own, s.inputs.running[repository]...)
		}
	}
	var installs []*install
	for _, running := range own {
		for _, container := range running.Pod.Spec.Get("containers").Items() {
			if container.Text("image") != running.Node.Value || !hasWord(container, s.operator.Command) {
				continue
			}
			in := s.newInstall(releaseOf(running.Ref, running.Object))
			in.workload = running.Object
			in.container = container
			in.image = running.Ref
			s.settleMovingTag(in)
			installs = append(installs, in)
		}
	}
	return installs
}

// settleMovingTag takes a tag such as 1.21 for the newest patch in the table. A later one may be out, so that is a gap.
func (s *survey) settleMovingTag(in *install) {
	for _, release := range slices.Backward(in.table.Releases) {
		if strings.Count(in.release, ".") == 1 && strings.HasPrefix(release, in.release+".") {
			in.release = release
			s.reportMovingTag(in)
			return
		}
	}
}

func (s *survey) newInstall(release string) *install {
	return &install{operator: s.operator, inputs: s.inputs, table: s.operator.Table(), release: release}
}

// installsFor returns those that may act on a resource. There is always one, if only to say what is not known.
func (s *survey) installsFor(resource *source.Object, all []*install) []*install {
	isApart := func(in *install) bool { return !areTogether(resource, in.workload) }
	if together := slices.DeleteFunc(slices.Clone(all), isApart); len(together) > 0 {
		return together
	}
	if len(all) > 0 {
		return all
	}
	for _, chart := range s.inputs.charts {
		if chart.Name == s.operator.Chart && resource.File.Rendered() {
			return []*install{s.newInstall(versionIn(chart.Version))}
		}
	}
	return []*install{s.newInstall("")}
}

func containersOf(workload *yamldoc.Node) []*yamldoc.Node {
	return fields.Follow(workload, podPaths[workload.Text("kind")]+".containers.*")
}

func commandLine(container *yamldoc.Node) []*yamldoc.Node {
	return slices.Concat(container.Get("command").Items(), container.Get("args").Items())
}

// hasWord reports whether a container's command line has a word or a program of that name. Each has the word "".
func hasWord(container *yamldoc.Node, word string) bool {
	isWord := func(n *yamldoc.Node) bool { return strings.HasSuffix("/"+n.Value, "/"+word) }
	return word == "" || slices.ContainsFunc(commandLine(container), isWord)
}

// releaseOf takes the version from the image's tag or, if it has only a digest, from what the workload says.
func releaseOf(image ref.Ref, workload *source.Object) string {
	stated := workload.Node.Text("metadata", "labels", "app.kubernetes.io/version")
	if workload.Kind == clusterServiceVersion {
		stated = workload.Node.Text("spec", "version")
	}
	return versionIn(cmp.Or(image.Tag, stated))
}

// versionTag matches a version, without what only tells one build of it from another.
var versionTag = regexp.MustCompile(`^(?:(?:alpine|ubuntu|ubi-fips)[\d.]*-)?v?` +
	`((?:edge-)?\d+\.\d+.*?)` +
	`(?:-(?:ubi|fips|debian|distroless|amd64|arm64).*)?$`)

func versionIn(tag string) string {
	if match := versionTag.FindStringSubmatch(tag); match != nil {
		return match[1]
	}
	return ""
}

// knows reports whether the operator reads a variable or a flag. A release that is not in the table is taken to, if
// the oldest and the newest there do.
func (in *install) knows(setting operators.Setting) bool {
	readsIt := func(release string) bool {
		return slices.Contains(in.table.Facts(release), operators.Fact{Name: string(setting)})
	}
	switch {
	case len(in.table.Releases) == 0:
		return true
	case in.table.Has(in.release):
		return readsIt(in.release)
	default:
		return readsIt(in.table.Releases[0]) && readsIt(in.table.Newest())
	}
}
