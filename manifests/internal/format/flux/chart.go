package flux

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// chartSpec is the spec of a HelmChart, or of the one that a HelmRelease has Flux make.
type chartSpec struct {
	sources
	file *source.File
	spec *yamldoc.Node
}

// set gives a release its chart. namespace is that of the source, if it is not the release's.
func (c chartSpec) set(ctx context.Context, namespace string, release *helm.Install) error {
	reference := referenceAt(c.spec.Get("sourceRef"))
	reference.Namespace = cmp.Or(reference.Namespace, namespace)
	reference.Kind = cmp.Or(reference.Kind, "HelmRepository")
	if reference.Kind != "HelmRepository" {
		return c.setFromTree(ctx, reference, release)
	}
	repository, err := install.Find(c.env, c.installer, reference)
	if err != nil {
		return err
	}
	url := repository.Node.Text("spec", "url")
	if !strings.Contains(url, "://") {
		return hint.Errorf("%s has no valid url", reference).WithFix("correct it")
	}
	release.Address = fetch.ChartAddress{Repository: url, Name: c.spec.Text("chart"), Version: c.spec.Text("version")}
	release.Repoint = func(to helm.SiteChart, edits *source.Edits) {
		repointSource(repository, "oci://"+to.Parent, to.PlainHTTP, edits)
		edits.YAML(c.file).Set(c.spec.Get("chart"), to.Name)
		to.SetVersion(c.spec.Get("version"), edits.YAML(c.file))
		reportKeyless(c.file, c.spec.Get("verify"), edits)
	}
	for _, name := range c.valuesFiles() {
		release.Defaults = append(release.Defaults, helm.ChartFile(name.Value, c.ignoresMissingFiles()))
	}
	return nil
}

func (c chartSpec) setFromTree(ctx context.Context, reference install.Reference, release *helm.Install) error {
	release.Path = cmp.Or(c.spec.Text("chart"), ".")
	var err error
	if release.Tree, err = c.open(ctx, reference, release.Path); err != nil {
		return err
	}
	for _, name := range c.valuesFiles() {
		file, err := release.Tree.Read(name.Value)
		if err == nil {
			release.Defaults = append(release.Defaults, helm.File(file))
		} else if !c.ignoresMissingFiles() || !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (c chartSpec) valuesFiles() []*yamldoc.Node {
	if older := c.spec.Get("valuesFile"); !older.Empty() {
		return append([]*yamldoc.Node{older}, c.spec.Get("valuesFiles").Items()...)
	}
	return c.spec.Get("valuesFiles").Items()
}

func (c chartSpec) ignoresMissingFiles() bool {
	return source.IsTrue(c.spec.Text("ignoreMissingValuesFiles"))
}
