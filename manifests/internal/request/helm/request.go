package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common/util"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

// Request returns the request for the chart at a path, oci://HOST/PATH[:VERSION], the URL of an archive,
// REPO_URL/NAME[@VERSION] or ALIAS/NAME[@VERSION]. version serves where the address has none; "" is the newest.
func Request(address, version string) source.Request {
	if source.Exists(address) {
		named := source.Alone(address)
		named.Given = true
		return localRequest{named}
	}
	return remoteRequest{address: address, version: version}
}

// localRequest is for a chart's folder or archive.
type localRequest struct{ source.Input }

func (r localRequest) Key() string { return "chart " + source.Identity(r.Path) }

func (r localRequest) Stage() source.Stage { return source.Installs }

func (r localRequest) Concurrent() {}

// Subject lets a chart that only lies in a folder count as what an installer makes of it.
func (r localRequest) Subject() source.Subject {
	switch {
	case r.Given && r.Name != ".":
		return source.Subject{}
	case source.IsFile(r.Path):
		return source.Subject{Path: r.Path}
	default:
		return source.Subject{Path: r.Child(chartFile).Path}
	}
}

func (r localRequest) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	l := &folderLoader{env: env, tree: install.Around(env, r.Child(chartFile)), out: out}
	chart, err := l.loadLocal(ctx, r.Input)
	out.Built = nil // a chart that another includes may be installed alone too
	if missing, ok := errors.AsType[missingSubchart](err); ok && !r.Given {
		out.Gapf(record.GapSourceMissing, r.Child(chartFile).Whole(),
			"none of the chart's images are listed: %s", missing).
			WithFix("%s", hint.Fix(err))
		return nil
	}
	if err != nil {
		return err
	}
	return askToRender(env, chart, out)
}

type remoteRequest struct{ address, version string }

func (r remoteRequest) Key() string { return "chart " + r.address + " " + r.version }

func (r remoteRequest) Stage() source.Stage { return source.Installs }

func (r remoteRequest) Concurrent() {}

func (r remoteRequest) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	chart, err := loadRemote(ctx, env, r.address, r.version)
	if err != nil {
		return err
	}
	return askToRender(env, chart, out)
}

// askToRender gives a chart the values of the user's flags.
func askToRender(env *source.Env, chart *loadedChart, out *source.Found) error {
	if chart.Metadata.Type == "library" {
		out.Notef(source.Detail, "skipped %s: a library chart", chart.input.Path)
		return nil
	}
	values, err := readValues(env, chart)
	if err == nil {
		out.Ask(newRelease(env, chart, values, nil))
	}
	return err
}

// Key implements source.Request.
func (r *release) Key() string { return fmt.Sprintf("release %p", r) }

// Stage implements source.Request.
func (r *release) Stage() source.Stage { return source.Charts }

// Concurrent implements source.Concurrent.
func (r *release) Concurrent() {}

// Resolve implements source.Request. It renders the chart, and queues the results to be read.
func (r *release) Resolve(ctx context.Context, _ *source.Env, out *source.Found) error {
	if r.install != nil {
		r.renderForInstaller(ctx, out)
		return nil
	}
	files, err := r.renderAll(ctx, out)
	if err != nil {
		return r.reportFailure(err, out)
	}
	out.Files = files
	out.Charts = append(out.Charts, source.Chart{
		Name:    r.Name(),
		Version: r.Metadata.Version,
		Source:  cmp.Or(strings.TrimPrefix(r.input.Name, "."), r.Name()),
		Path:    r.input.Path,
		Archive: r.archive,
		Fetched: r.fetched,
	})
	if !r.env.Rereading {
		out.Ask(source.Task{Name: "review of " + r.Key(), At: source.Review, Run: r.review})
	}
	return nil
}

// newestKubernetes returns the version that the inputs install, since charts choose images by it; or "".
func newestKubernetes(clusters []source.Cluster) string {
	var newest version.Version
	for _, cluster := range clusters {
		if v, _ := version.Parse(cluster.Version); slices.Compare(v, newest) > 0 {
			newest = v
		}
	}
	return newest.String()
}

// reportFailure takes a chart that was only found in a folder, and has no values, to be waiting for them.
func (r *release) reportFailure(err error, out *source.Found) error {
	if r.overLimit != nil {
		return r.limitError()
	}
	err = r.hideSecrets(err)
	const fix = "give the values that it needs with --values or --set"
	if r.input.Given || len(r.values.all) > 0 {
		return hint.Errorf("%s: the chart does not render: %w", r.input.Path, err).WithFix(fix)
	}
	cause := strings.Join(strings.Fields(err.Error()), " ")
	out.Gapf(record.GapChartValues, r.input.Whole(), "the chart %s does not render: %s", r.Name(), cause).WithFix(fix)
	return nil
}

func (r *release) hideSecrets(err error) error {
	// These have the subcharts' own too, as far as they merge.
	merged, _ := util.MergeValues(cmp.Or(r.settled, r.Chart), r.values.all)
	return withoutSecrets(err, r.values.all, merged)
}

func (r *release) limitError() error {
	return hint.Errorf("%s: the chart does not end: %w", r.input.Path, r.overLimit).
		WithFix("look for a template or a value that loops or calls itself; " +
			"or name the output of 'helm template' as an input, in place of the chart")
}

// review tells a chart that has no image from one that is waiting for values.
func (r *release) review(out *source.Found) {
	r.chooseOwnValues(out)
	if r.failed || len(r.findings) > 0 {
		return
	}
	const fix = "give the values that you install it with, by --values"
	if len(r.values.all) == 0 && anyTemplateMatches(r.settled, imageField) {
		out.Gapf(record.GapChartValues, r.input.Whole(), "the chart %s renders no image with its own values", r.Name()).
			WithFix(fix)
		return
	}
	out.Notef(source.Info, "%s: the chart renders no image with these values", r.input.Path)
}

var imageField = regexp.MustCompile(`(?m)^[ \t-]*image: *\S`)
