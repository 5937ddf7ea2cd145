package chartobjects

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/record"
)

func readHelmChart(object *source.Installer, env *source.Env, out *source.Found) (*helm.Install, error) {
	spec := object.Node.Get("spec")
	if spec.Get("chart").Empty() && spec.Get("chartContent").Empty() {
		return nil, nil //nolint:nilnil // it is a patch of another
	}
	if spec.Get("jobImage").Empty() {
		out.Gapf(record.GapOperatorImages, object.Origin,
			"%s is installed by a job, whose image the release of k3s or RKE2 decides", object).
			WithFix("name that release's list of images as an input; or set jobImage").
			Unless("*/klipper-helm:*")
	}
	release := &helm.Install{
		Name:      object.Name,
		Namespace: cmp.Or(spec.Text("targetNamespace"), object.Namespace),
		Values:    k3sValues(object, object.File, spec, env, out),
	}
	config, err := install.Find(env, object, install.Reference{Kind: "HelmChartConfig", Name: object.Name})
	if err == nil {
		for _, values := range k3sValues(object, config.File, config.Node.Get("spec"), env, out) {
			release.Values = append(release.Values, values.Shared())
		}
	} else if !errors.Is(err, install.ErrAbsent) {
		return nil, err
	}
	for key, value := range spec.Get("set").Entries() {
		release.Values = append(release.Values, k3sSetting(object.File, key.Value, value))
	}
	return release, setK3sChart(release, object.File, spec)
}

func setK3sChart(release *helm.Install, file *source.File, spec *yamldoc.Node) error {
	if content := spec.Text("chartContent"); content != "" {
		archive, err := source.FromBase64(content)
		if err != nil {
			return hint.Errorf("its chartContent is not base64").WithFix("correct it")
		}
		release.Archive = []byte(archive)
		return nil
	}
	name := spec.Text("chart")
	if strings.Contains(name, "%{KUBERNETES_API}%") {
		return hint.Errorf("its chart is a file on the server nodes")
	}
	release.Address = fetch.ChartAddress{Name: name, Version: spec.Text("version")}
	if !strings.Contains(name, "://") && spec.Text("repo") != "" {
		release.Address.Repository = spec.Text("repo")
		release.Address.Name = name[strings.LastIndex(name, "/")+1:]
	}
	release.Repoint = func(to helm.SiteChart, edits *source.Edits) {
		editor := edits.YAML(file)
		to.SetURL(spec.Get("chart"), spec.Get("repo"), editor)
		to.PutVersion(spec, "version", editor)
		if to.PlainHTTP {
			editor.Put(spec, true, "plainHTTP")
		}
	}
	return nil
}

// k3sValues takes the spec of a HelmChart or of a HelmChartConfig. Every release of k3s knows valuesContent, so new
// values go there unless the user has chosen the later field.
func k3sValues(
	object *source.Installer, file *source.File, spec *yamldoc.Node, env *source.Env, out *source.Found,
) []helm.Values {
	values := []helm.Values{helm.Text(file, spec, "valuesContent")}
	if !spec.Get("values").Empty() {
		values = append(values, helm.Inline(file, spec, "values"))
	}
	for _, secret := range spec.Get("valuesSecrets").Items() {
		for _, key := range secret.Get("keys").Texts() {
			wanted := install.Reference{Kind: "Secret", Name: secret.Text("name")}
			if entry, err := install.FindEntry(env, object, wanted, key); err == nil {
				values = append(values, helm.Data(entry))
			} else {
				install.UnknownValues(object, err, out)
			}
		}
	}
	return values
}

// k3sSetting lets only a number, a boolean or null keep its type.
func k3sSetting(file *source.File, key string, value *yamldoc.Node) helm.Values {
	_, err := strconv.Atoi(value.Value)
	_, isString := value.Any().(string)
	if err == nil && !isString || slices.Contains([]string{"true", "false", "null"}, strings.ToLower(value.Value)) {
		return helm.Set(file, key, value)
	}
	return helm.SetString(file, key, value)
}

// readHelmChartConfig reports values for a chart that k3s or RKE2 brings, which is not at hand.
func readHelmChartConfig(object *source.Installer, env *source.Env, out *source.Found) (*helm.Install, error) {
	_, err := install.Find(env, object, install.Reference{Kind: "HelmChart", Name: object.Name})
	if errors.Is(err, install.ErrAbsent) {
		install.UnknownValues(object, hint.Errorf("its HelmChart is not among the inputs").
			WithFix("name that HelmChart as an input, from a server's manifests folder; "+
				"or, if they add no image to the release's own list, accept this gap"), out)
	}
	return nil, nil //nolint:nilnil // its HelmChart asks for the release
}
