package wanted

import (
	"cmp"
	"context"

	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// Chart is an entry for a chart.
type Chart struct {
	// It is at Path in Git if that has an address, or else at Path from the list's folder, or else at Address.
	Git     install.Repository
	Path    string
	Address fetch.ChartAddress

	Name, Namespace string
	// ValuesFiles are URLs, or paths from the list's folder.
	ValuesFiles []string
}

// Chart asks for a chart to be carried, and for its images.
func (l List) Chart(chart Chart, name string, entry *yamldoc.Node) {
	for _, value := range []string{chart.Address.Repository, chart.Address.Name, chart.Address.Version} {
		if l.IsPlaceholder(value, entry) {
			return
		}
	}
	l.Out.Ask(&chartRequest{Installer: source.NewListing(l.File, entry, "the chart", name), list: l, chart: chart})
}

type chartRequest struct {
	*source.Installer
	list  List
	chart Chart
}

func (r *chartRequest) Stage() source.Stage { return source.Builds }

func (r *chartRequest) Resolve(ctx context.Context, _ *source.Env, out *source.Found) error {
	release := &helm.Install{
		Installer: r.Installer,
		Address:   r.chart.Address,
		Name:      r.chart.Name,
		Namespace: r.chart.Namespace,
	}
	if err := r.setFolder(ctx, release, out); err != nil {
		install.Missing(r.Installer, err, out)
		return nil
	}
	for _, name := range r.chart.ValuesFiles {
		if file, err := r.read(ctx, name, out); err != nil {
			install.UnknownValues(r.Installer, err, out)
		} else {
			release.Values = append(release.Values, helm.File(file))
		}
	}
	out.LeaveAlone()
	out.Ask(release)
	return nil
}

func (r *chartRequest) setFolder(ctx context.Context, release *helm.Install, out *source.Found) error {
	var err error
	if r.chart.Git.Address != "" {
		release.Path = cmp.Or(r.chart.Path, ".")
		release.Tree, err = r.chart.Git.Fetch(ctx, r.list.Env, out)
	} else if r.chart.Path != "" {
		var in source.Input
		in, err = r.list.Find(r.chart.Path)
		release.Tree = r.list.Tree()
		release.Path = release.Tree.NameOf(in)
	}
	return err
}

func (r *chartRequest) read(ctx context.Context, name string, out *source.Found) (*source.File, error) {
	if fetch.IsWebAddress(name) {
		return install.Download(ctx, r.list.Env, name, out)
	}
	in, err := r.list.Find(name)
	if err != nil {
		return nil, err
	}
	return r.list.Env.Files.Read(in)
}
