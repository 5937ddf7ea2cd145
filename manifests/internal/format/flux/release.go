package flux

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/request/kustomize"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// helmRelease is the request for what a HelmRelease installs.
type helmRelease struct {
	*source.Installer
	spec *yamldoc.Node
}

func (r *helmRelease) Stage() source.Stage { return source.Installs }

func (r *helmRelease) Resolve(ctx context.Context, env *source.Env, out *source.Found) error {
	if r.InstallsItself() {
		out.Used = append(out.Used, r.spec)
		return nil
	}
	release := &helm.Install{
		Installer:    r.Installer,
		Name:         r.releaseName(),
		Namespace:    cmp.Or(r.spec.Text("targetNamespace"), r.Namespace),
		SkipCRDs:     r.spec.Text("install", "crds") == "Skip",
		PostRenderer: kustomize.NewPostRenderers(r.File, r.spec),
		Used:         []*yamldoc.Node{r.spec.Get("postRenderers")},
	}
	if err := r.setChart(ctx, sources{env, r.Installer, out}, release); err != nil {
		install.Missing(r.Installer, err, out)
		return nil
	}
	release.Values = r.values(env, out)
	out.Ask(release)
	return nil
}

func (r *helmRelease) releaseName() string {
	name := r.Name
	if target := r.spec.Text("targetNamespace"); target != "" {
		name = target + "-" + name
	}
	return cmp.Or(r.spec.Text("releaseName"), name)
}

func (r *helmRelease) setChart(ctx context.Context, from sources, release *helm.Install) error {
	if r.spec.Get("chartRef") == nil {
		return chartSpec{from, r.File, r.spec.Get("chart", "spec")}.set(ctx, "", release)
	}
	reference := referenceAt(r.spec.Get("chartRef"))
	if reference.Kind == "ExternalArtifact" {
		var err error
		release.Tree, err = from.generate(ctx, reference)
		release.Path = chartFolderIn(release.Tree)
		return err
	}
	object, err := install.Find(from.env, r.Installer, reference)
	if err != nil {
		return err
	}
	if reference.Kind == "HelmChart" {
		return chartSpec{from, object.File, object.Node.Get("spec")}.set(ctx, object.Namespace, release)
	}
	name, err := from.resolveArtifact(ctx, object.Node.Get("spec"))
	release.Address = fetch.ChartAddress{Name: "oci://" + name.String()}
	release.Repoint = func(to helm.SiteChart, edits *source.Edits) {
		repointSource(object, to.URL(), to.PlainHTTP, edits)
	}
	from.out.Used = append(from.out.Used, object.Node.Get("spec", "url")) // it is a chart, however it looks
	return err
}

// chartFolderIn knows that an artifact is read as a chart's archive, which has the chart in a folder.
func chartFolderIn(tree install.Tree) string {
	if names, _ := fs.Glob(tree.FS(), "*/Chart.yaml"); len(names) > 0 {
		return path.Dir(names[0])
	}
	return "."
}

// values returns valuesFrom in order, then values, and then the entries with a targetPath.
func (r *helmRelease) values(env *source.Env, out *source.Found) []helm.Values {
	var whole, single []helm.Values
	for _, reference := range r.spec.Get("valuesFrom").Items() {
		key := cmp.Or(reference.Text("valuesKey"), "values.yaml")
		entry, err := install.FindEntry(env, r.Installer, referenceAt(reference), key)
		switch target := reference.Text("targetPath"); {
		case err == nil && target == "":
			whole = append(whole, helm.Data(entry))
		case err == nil:
			single = append(single, setValue(target, entry))
		case !install.IsOptionalAndAbsent(reference, err) && !isPassword(target):
			install.UnknownValues(r.Installer, err, out)
		case !install.IsOptionalAndAbsent(reference, err):
			single = append(single, helm.StandIn(target))
		}
	}
	return slices.Concat(whole, []helm.Values{helm.Inline(r.File, r.spec, "values")}, single)
}

// isPassword reports whether a single value is one that decides no image, whatever it is.
func isPassword(target string) bool {
	return redact.IsSecretName(target[strings.LastIndex(target, ".")+1:])
}

// setValue takes a value in quotes as a string, as Flux does.
func setValue(target string, entry install.Entry) helm.Values {
	value := entry.Node.Value
	if unquoted := strings.Trim(value, `"'`); len(unquoted) == len(value)-2 {
		return helm.SetString(entry.File, target, entry.Node).Evaluated(unquoted)
	}
	return helm.Set(entry.File, target, entry.Node)
}
