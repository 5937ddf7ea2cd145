// Package installer recognises the objects by which Flux, Argo CD and their like install a chart or a folder.
// What they install is a gap, unless it is among the inputs too, at that version and with values if they give some.
package installer

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// Format leaves each object to be searched as well, since its values may name images.
func Format() source.Format {
	read := func(file *source.File, object *yamldoc.Node, out *source.Found) bool {
		for _, installed := range installsOf(file, object) {
			installed.origin = file.Origin(installed.node.Line(), "", "")
			out.Ask(&request{installs: []install{installed}})
		}
		return false
	}
	return source.Format{Object: read, File: readAnsibleTasks}
}

// install is one thing that an object installs: a chart, a folder, or something that its files do not tell.
type install struct {
	by     string // the object, as messages name it
	node   *yamldoc.Node
	origin record.Origin

	chart   string // its name, path or address
	version string // of the chart, which may be a range
	folder  string // within its repository
	address string // of the repository
	// isComponent is set for a folder that is applied only together with another.
	isComponent bool
	// hasValues is set if the object gives its chart values, which can change the images.
	hasValues bool
	// fluxSource names the object that has the address. With chartRef it has the chart too.
	fluxSource string
	isChartRef bool
}

// request looks for what is installed among the inputs. It is a batch, so that it indexes them once.
type request struct{ installs []install }

func (r *request) Key() string { return "installers" }

func (r *request) Stage() source.Stage { return source.Review }

func (r *request) Join(later source.Request) {
	r.installs = append(r.installs, later.(*request).installs...)
}

func (r *request) Resolve(_ context.Context, env *source.Env, out *source.Found) error {
	have := newInputs(env)
	for _, installed := range r.installs {
		installed.followFluxSource(have)
		if installed.chart != "" {
			installed.checkChart(have, env.Mapping, out)
		} else {
			installed.checkFolder(have, out)
		}
	}
	return nil
}

func (i *install) followFluxSource(have inputs) {
	spec := have.fluxSources[i.fluxSource].Get("spec")
	i.address = cmp.Or(i.address, spec.Text("url"))
	if i.isChartRef {
		// A source that no input defines is most often named for its chart.
		i.chart = cmp.Or(spec.Text("chart"), spec.Text("url"), i.fluxSource)
		i.version = cmp.Or(spec.Text("version"), spec.Text("ref", "semver"), spec.Text("ref", "tag"))
	}
}

func (i install) checkChart(have inputs, site *ref.Mapping, out *source.Found) {
	isPath := strings.HasPrefix(i.chart, ".") || strings.Contains(i.chart, "/") && !strings.Contains(i.chart, "://")
	if isPath && have.hasFolder(i.chart) {
		i.checkValues(have.chartsIn(i.chart), out)
		return
	}
	name := chartName(i.chart)
	charts := have.chartsNamed(name, i.version)
	if len(charts) == 0 {
		i.missing(strings.TrimSpace("the chart "+name+" "+i.version), out).
			WithFix("name the chart as an input, with its values")
		return
	}
	i.checkValues(charts, out)
	if site != nil && !strings.Contains(i.address+i.chart, site.Host()) {
		out.Gapf(record.GapNotRepointed, i.origin, "%s still gets the chart %s from outside", i.by, name).
			WithFix("give it the address that 'airgap load' prints for the chart, and the values that rewrite writes")
	}
}

func (i install) checkFolder(have inputs, out *source.Found) {
	isRoot := path.Clean("/"+i.folder) == "/"
	switch {
	case isRoot && i.fluxSource == bootstrapSource:
		return
	case isRoot || isTemplate(i.folder):
		i.missing("a chart or a folder", out).WithFix("name what it installs as an input, and accept this gap")
	case i.isComponent && !have.hasFolder(i.folder):
		out.Gapf(record.GapSourceMissing, i.origin, "%s adds the component %s, which was not read", i.by, i.folder).
			WithFix("name the component's folder as an input; if it adds no image, accept this gap")
	case !have.hasFolder(i.folder):
		i.missing("the folder "+i.folder, out).WithFix("name that folder, in a checkout of its repository, as an input")
	default:
		i.checkValues(have.chartsIn(i.folder), out)
	}
}

// checkValues takes the user's word that the values which a chart was given are the installer's.
func (i install) checkValues(charts []chart, out *source.Found) {
	if !i.hasValues || len(charts) == 0 || slices.ContainsFunc(charts, chart.wasGivenValues) {
		return
	}
	out.Gapf(record.GapChartValues, i.origin, "%s gives the chart %s values, which may change its images",
		i.by, charts[0].name).
		WithFix("give the chart the same values with --values CHART=FILE")
}

// bootstrapSource is what 'flux bootstrap' calls the repository that holds the inputs themselves.
const bootstrapSource = "flux-system"

func (i install) missing(what string, out *source.Found) *source.Gap {
	return out.Gapf(record.GapSourceMissing, i.origin, "%s installs %s, which is not among the inputs", i.by, what)
}

func isTemplate(value string) bool {
	return strings.Contains(value, "{{") || strings.Contains(value, "${")
}

var archiveName = regexp.MustCompile(`^(.+?)(?:-v?\d+\.\d+.*)?\.tgz$`)

// chartName takes NAME, REPOSITORY/NAME, a path, or an address that may end in a version or in NAME-VERSION.tgz.
func chartName(chart string) string {
	name := source.Repository(path.Base(redact.Address(chart)))
	if archive := archiveName.FindStringSubmatch(name); archive != nil {
		return archive[1]
	}
	return name
}
