package argocd

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/redact"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// installChart completes a release that has its chart.
func (s *appSource) installChart(ctx context.Context, release *helm.Install) error {
	release.Installer = s.Installer
	release.Name = cmp.Or(s.option("helm", "releaseName").Text(), s.Name)
	release.Namespace = s.namespace()
	release.Used = []*yamldoc.Node{s.node.Get("helm")}
	release.KubeVersion = s.option("helm", "kubeVersion").Text()
	release.APIVersions = s.option("helm", "apiVersions").Texts()
	release.SkipCRDs = source.IsTrue(s.option("helm", "skipCrds").Text())
	for _, name := range s.option("helm", "valueFiles").Texts() {
		values, err := s.valuesFiles(ctx, s.expand(name))
		if err != nil {
			install.UnknownValues(s.Installer, err, s.out)
		}
		release.Values = append(release.Values, values...)
	}
	release.Values = slices.Concat(release.Values, []helm.Values{s.ownValues()}, s.parameters())
	s.out.Ask(release)
	return nil
}

// expand fills in those of Argo CD's variables that the Application decides.
func (s *appSource) expand(text string) string {
	var pairs []string
	for name, value := range map[string]string{
		"ARGOCD_APP_NAME":                   s.Name,
		"ARGOCD_APP_NAMESPACE":              s.namespace(),
		"ARGOCD_APP_SOURCE_PATH":            s.node.Text("path"),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": s.node.Text("targetRevision"),
	} {
		pairs = append(pairs, "${"+name+"}", value)
	}
	braced := variable.ReplaceAllString(text, "$${$1$2}")
	return variable.ReplaceAllString(strings.NewReplacer(pairs...).Replace(braced), install.Unknown)
}

var variable = regexp.MustCompile(`\$(ARGOCD_\w+)|\$\{(ARGOCD_\w+)\}`)

// valuesFiles returns the files that an item of valueFiles names.
func (s *appSource) valuesFiles(ctx context.Context, name string) ([]helm.Values, error) {
	mayBeAbsent := source.IsTrue(s.option("helm", "ignoreMissingValueFiles").Text())
	tree := s.tree
	switch {
	case strings.Contains(name, "://"), strings.Contains(name, install.Unknown):
		return nil, hint.Errorf("airgap does not read %s", redact.Address(name))
	case strings.HasPrefix(name, "$"):
		var err error
		reference, rest, _ := strings.Cut(name[1:], "/")
		name = rest
		if tree, err = s.openReference(ctx, reference); err != nil {
			return nil, err
		}
	case s.folder == "":
		return []helm.Values{helm.ChartFile(name, mayBeAbsent)}, nil
	case !path.IsAbs(name):
		name = path.Join(s.folder, name)
	}
	return readValues(tree, install.Clean(name), mayBeAbsent)
}

func (s *appSource) openReference(ctx context.Context, name string) (install.Tree, error) {
	for _, other := range sourcesOf(s.spec) {
		if other.Text("ref") == name {
			return s.open(ctx, other)
		}
	}
	return install.Tree{}, hint.Errorf("no source has the ref %s", name).WithFix("correct it")
}

func readValues(tree install.Tree, pattern string, mayBeAbsent bool) ([]helm.Values, error) {
	names, _ := doublestar.Glob(tree.FS(), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	if len(names) == 0 {
		names = []string{pattern} // for the error
	}
	var values []helm.Values
	for _, name := range slices.Sorted(slices.Values(names)) {
		file, err := tree.Read(name)
		if err == nil {
			values = append(values, helm.File(file))
		} else if !mayBeAbsent || !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return values, nil
}

// ownValues knows that valuesObject replaces the whole of values.
func (s *appSource) ownValues() helm.Values {
	holder := s.holderOf("helm", "valuesObject")
	values := helm.Inline(holder.file, holder.node, "helm", "valuesObject")
	if s.option("helm", "valuesObject").Empty() && s.option("helm", "values").Is(yamldoc.Scalar) {
		holder = s.holderOf("helm", "values")
		values = helm.Text(holder.file, holder.node, "helm", "values")
	}
	if set, isGenerated := s.File.Owner.(*applicationSet); isGenerated && !set.isUniform {
		return values.Shared()
	}
	return values
}

// parameters go to Helm as --set, then --set-string, then --set-file.
func (s *appSource) parameters() []helm.Values {
	var typed, texts []helm.Values
	file := s.holderOf("helm", "parameters").file
	for _, parameter := range s.option("helm", "parameters").Items() {
		name := parameter.Text("name")
		value := parameter.Get("value")
		values := helm.Set(file, name, value)
		isText := source.IsTrue(parameter.Text("forceString"))
		if isText {
			values = helm.SetString(file, name, value)
		}
		if variable.MatchString(value.Text()) {
			values = values.Evaluated(s.expand(value.Text()))
		}
		if isText {
			texts = append(texts, values)
		} else {
			typed = append(typed, values)
		}
	}
	for _, parameter := range s.option("helm", "fileParameters").Items() {
		texts = append(texts, helm.StandIn(parameter.Text("name")))
	}
	return append(typed, texts...)
}
