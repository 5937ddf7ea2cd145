package fleet

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// action matches one of the templates that Fleet fills in from each cluster.
var action = regexp.MustCompile(`(?s)\$\{.*?\}`)

func (t target) chart(env *source.Env, out *source.Found) (*helm.Install, error) {
	release := &helm.Install{
		Installer: t.installer,
		Name:      cmp.Or(t.option("helm", "releaseName").Text(), t.installer.Name),
		Namespace: cmp.Or(t.option("namespace").Text(), t.option("defaultNamespace").Text()),
	}
	if err := t.setChart(release); err != nil {
		return nil, err
	}
	for i, options := range t.options {
		values, err := t.valuesOf(options, release)
		if err != nil {
			return nil, err
		}
		// The bundle's own values reach every target, so they take no addition that suits only one.
		if i == 0 && (t.differsInChart() || t.differsInImages()) {
			values[0] = values[0].Shared()
		}
		release.Values = append(release.Values, values...)
	}
	for _, options := range t.options {
		release.Values = append(release.Values, t.valuesFrom(options, env, out)...)
	}
	return release, nil
}

// differsInChart reports whether some customization names another chart.
func (t target) differsInChart() bool {
	return slices.ContainsFunc(t.root.Get("targetCustomizations").Items(), func(customization *yamldoc.Node) bool {
		return customization.Get("helm", "chart") != nil || customization.Get("helm", "repo") != nil
	})
}

// differsInImages reports whether some customization has a kustomization that matches images by their names.
func (t target) differsInImages() bool {
	return slices.ContainsFunc(t.root.Get("targetCustomizations").Items(), func(customization *yamldoc.Node) bool {
		folder := customization.Text("kustomize", "dir")
		if folder == "" || t.folder == "" {
			return false
		}
		file, err := t.tree.Read(path.Join(t.folder, folder, "kustomization.yaml"))
		return err == nil && strings.Contains(file.Text, "images:")
	})
}

func (t target) setChart(release *helm.Install) error {
	repository := t.option("helm", "repo").Text()
	name := t.option("helm", "chart").Text()
	version := t.option("helm", "version").Text()
	switch {
	case strings.HasPrefix(name, "oci://"), repository == "" && strings.HasSuffix(name, ".tgz") && isURL(name):
		release.Address = fetch.ChartAddress{Name: name, Version: version}
	case repository != "" && name == "":
		release.Address = fetch.ChartAddress{Name: repository, Version: version}
	case repository != "":
		release.Address = fetch.ChartAddress{Repository: repository, Name: name, Version: version}
	case isURL(name) || strings.Contains(name, "::") || strings.Contains(name, "@") || t.folder == "":
		return hint.Errorf("airgap does not fetch a chart in that way")
	default:
		release.Tree = t.tree
		release.Path = path.Join(t.folder, name)
	}
	release.Repoint = t.repoint
	return nil
}

func isURL(name string) bool { return strings.Contains(name, "://") }

// repoint keeps a registry's address in "chart" if it is there, since an older Fleet takes it nowhere else.
func (t target) repoint(to helm.SiteChart, edits *source.Edits) {
	editor := edits.YAML(t.installer.File)
	name := t.option("helm", "chart")
	repository := t.option("helm", "repo")
	switch {
	case isURL(name.Text()):
		editor.Set(name, to.URL())
	case t.differsInChart():
		editor.Put(t.options[len(t.options)-1], to.URL(), "helm", "chart")
		editor.Set(repository, "")
	default:
		to.SetURL(repository, name, editor)
	}
	to.SetVersion(t.option("helm", "version"), editor)
	if to.PlainHTTP {
		edits.Notef(source.Warning, "Fleet uses plain HTTP only if the Helm Secret of the GitRepo has basicHTTP").
			WithFix("set it to true there")
	}
}

// valuesOf returns the values in a bundle's options or a customization, and then those of its files.
func (t target) valuesOf(options *yamldoc.Node, release *helm.Install) ([]helm.Values, error) {
	values := []helm.Values{helm.Inline(t.installer.File, options, "helm", "values")}
	for _, name := range options.Get("helm", "valuesFiles").Texts() {
		file, err := t.tree.Read(path.Join(t.folder, name))
		if errors.Is(err, fs.ErrNotExist) && release.Path == "" {
			values = append(values, helm.ChartFile(name, false))
			continue
		}
		if err != nil {
			return nil, err
		}
		values = append(values, helm.File(file))
	}
	if !source.IsTrue(t.option("helm", "disablePreProcess").Text()) {
		for i := range values {
			values[i] = values[i].Unfilled(action)
		}
	}
	return values, nil
}

// valuesFrom returns the values that Fleet reads in each cluster.
func (t target) valuesFrom(options *yamldoc.Node, env *source.Env, out *source.Found) []helm.Values {
	if !options.Get("helm", "templateValues").Empty() {
		install.UnknownValues(t.installer, errors.New("each cluster decides its templateValues"), out)
	}
	return helm.FromKeyRefs(env, t.installer, options.Get("helm", "valuesFrom"), out)
}
