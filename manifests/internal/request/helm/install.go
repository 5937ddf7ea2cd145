package helm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Install is the request for a chart with values, as an installer renders it. What fails is a gap, and the images
// that the values spell out are then listed as in any other file.
type Install struct {
	Installer *source.Installer

	// The chart is the folder or the archive at Path in Tree, or else the Archive, or else the one at Address.
	Tree    install.Tree
	Path    string
	Archive []byte
	Address fetch.ChartAddress
	// Repoint edits the installer, so that it takes the chart at Address from the site.
	Repoint func(to SiteChart, edits *source.Edits)

	// Name and Namespace are those of the release. These and the next three may be left unset.
	Name, Namespace string
	KubeVersion     string
	APIVersions     []string
	SkipCRDs        bool

	// Defaults, if there are any, take the place of the chart's values.yaml.
	Defaults []Values
	// Values are given in order, the weakest first. A rewrite changes a value where it is written. It adds the others
	// to the last that is Inline or Text, so give one of those even if the installer has left it out.
	Values []Values
	// PostRenderer may be nil.
	PostRenderer PostRenderer
	// Used are further nodes whose images count only as rendered.
	Used []*yamldoc.Node
}

// PostRenderer changes what a chart has rendered, and can be told to change more.
type PostRenderer interface {
	// Render takes and returns the text of each template, by its name.
	Render(texts map[string]string) (map[string]string, error)
	// Repoint makes some moves. findings are all that the release has.
	Repoint(ctx context.Context, moves []*source.Move, findings []*source.Finding, edits *source.Edits) error
}

// Key implements source.Request.
func (i *Install) Key() string { return fmt.Sprintf("install %p", i) }

// Stage implements source.Request.
func (i *Install) Stage() source.Stage { return source.Installs }

// Concurrent implements source.Concurrent.
func (i *Install) Concurrent() {}

// Resolve implements source.Request.
func (i *Install) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	r, err := i.load(ctx, env, out)
	if err != nil {
		install.Missing(i.Installer, err, out)
		return nil
	}
	if i.Installer.OnlyLists {
		out.LeaveAlone()
	}
	out.Ask(r)
	return nil
}

// Template renders the chart at once, for a build that goes on with the result. If optional images are wanted, the
// result has the objects that FeatureOf knows too.
func (i *Install) Template(ctx context.Context, env *source.Env, out *source.Found) (string, error) {
	r, err := i.load(ctx, env, out)
	if err != nil {
		return "", err
	}
	how, err := r.prepare()
	if err != nil {
		return "", err
	}
	files, err := r.template(ctx, how, r.values.all)
	if err != nil {
		return "", r.hideSecrets(r.inHelmsWords(ctx, err))
	}
	i.recordUse(out)
	var texts []string
	for _, file := range files {
		texts = append(texts, file.Text)
	}
	var features []string
	if env.Optional {
		features, err = r.featureObjects(ctx, r.keep(how, files), out)
	}
	return strings.Join(append(texts, features...), "\n---\n"), err
}

func (i *Install) load(ctx context.Context, env *source.Env, out *source.Found) (*release, error) {
	chart, err := i.loadChart(ctx, env, out)
	if err != nil {
		return nil, err
	}
	if len(i.Defaults) > 0 {
		if chart.Values, _, err = i.merge(i.Defaults, chart, out); err != nil {
			return nil, err
		}
	}
	all, layers, err := i.merge(i.Values, chart, out)
	if err != nil {
		return nil, err
	}
	values := &userValues{all: all, rewritten: map[string]any{}, layers: withHome(layers, chart)}
	return newRelease(env, chart, values, i), nil
}

func (i *Install) loadChart(ctx context.Context, env *source.Env, out *source.Found) (*loadedChart, error) {
	switch {
	case i.Path != "":
		in, err := i.Tree.Find(i.Path)
		if err != nil {
			return nil, err
		}
		if !source.IsFile(in.Path) {
			in = i.Tree.Root().Child(strings.TrimLeft(i.Path, "/")) // as for a build
		}
		l := &folderLoader{env: env, tree: i.Tree, isConfined: true, out: out}
		return l.loadLocal(ctx, in)
	case i.Archive != nil:
		return loadArchive(i.Installer.File.Input, i.Archive)
	}
	fetched, err := env.Fetcher.Chart(ctx, i.Address)
	if err != nil {
		return nil, err
	}
	out.Charts = append(out.Charts, carried(fetched))
	out.Links = append(out.Links, chartLink(env, fetched, i.Installer.Origin, i.Repoint))
	return loadArchive(source.Input{Path: fetched.Source, Name: fetched.Source}, fetched.Archive)
}

// renderForInstaller is release.Resolve for an Install.
func (r *release) renderForInstaller(ctx context.Context, out *source.Found) {
	files, err := r.renderAll(ctx, out)
	if err != nil {
		err = cmp.Or(r.overLimit, r.hideSecrets(err))
		out.Gapf(record.GapChartValues, r.install.Installer.Origin, "the chart %s does not render for %s: %s",
			r.Name(), r.install.Installer, install.Cause(err)).
			WithFix("%s", cmp.Or(hint.Fix(err), "see that the inputs have all its values; "+
				"give the APIs that it looks for with --api-versions"))
		return
	}
	out.Files = files
	r.install.recordUse(out)
}

// recordUse has the values count only as they are rendered.
func (i *Install) recordUse(out *source.Found) {
	out.Used = append(out.Used, i.Used...)
	for _, values := range slices.Concat(i.Defaults, i.Values) {
		values.recordUse(out)
	}
}
