package argocd

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/request/kustomize"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// appSource is one source of an Application.
type appSource struct {
	*application
	node *yamldoc.Node
	env  *source.Env
	out  *source.Found

	// tree and folder are unset for a chart that is fetched.
	tree   install.Tree
	folder string
	// overrides are the files in the folder whose options replace the source's own, the weakest first.
	overrides []options
}

// options is a node that has the keys "helm", "kustomize", "directory" or "plugin".
type options struct {
	file *source.File
	node *yamldoc.Node
}

func (s *appSource) install(ctx context.Context) error {
	if s.node.Get("repoURL").Empty() {
		return hint.Errorf("its source has no repoURL").WithFix("correct it")
	}
	s.out.Used = append(s.out.Used, s.node.Get("repoURL")) // a registry's address looks like an image
	if address, isChart := s.chartAddress(ctx); isChart {
		return s.installChart(ctx, &helm.Install{Address: address, Repoint: s.repointChart})
	}
	if s.node.Text("path") == "" && s.node.Text("ref") != "" {
		return nil // it only holds values
	}
	var err error
	if s.tree, err = s.open(ctx, s.node); err != nil {
		return err
	}
	s.folder = install.Clean(s.node.Text("path"))
	folder, err := s.tree.Find(s.folder)
	if err == nil {
		err = s.readOverrides()
	}
	if err != nil {
		return err
	}
	switch s.tool(folder) {
	case "plugin":
		// Most plugins only run Kustomize with other flags. Its build is listed as that of any other folder would be.
		if _, isBuilt := kustomize.FileIn(folder); isBuilt && !helm.IsChart(folder) {
			s.out.Ask(&kustomize.Install{Installer: s.Installer, Tree: s.tree, Path: s.folder})
		}
		return hint.Errorf("a plugin makes its manifests, and airgap runs none").
			WithFix("name the plugin's output as an input, and accept this gap")
	case "helm":
		return s.installChart(ctx, &helm.Install{Tree: s.tree, Path: s.folder})
	case "kustomize":
		s.build()
		return nil
	default:
		return s.readDirectory()
	}
}

// chartAddress reports false for a source that is no chart in a repository or a registry.
func (s *appSource) chartAddress(ctx context.Context) (fetch.ChartAddress, bool) {
	url := s.node.Text("repoURL")
	version := s.node.Text("targetRevision")
	if s.namesChartApart() {
		if !strings.Contains(url, "://") {
			url = "oci://" + url
		}
		return fetch.ChartAddress{Repository: url, Name: s.node.Text("chart"), Version: version}, true
	}
	if !strings.HasPrefix(url, "oci://") {
		return fetch.ChartAddress{}, false
	}
	address := fetch.ChartAddress{Name: url, Version: version}
	if strings.HasPrefix(version, "sha256:") {
		address = fetch.ChartAddress{Name: url + "@" + version}
	}
	// Only the registry knows whether this is a chart or an artifact of manifests.
	_, err := s.env.Fetcher.Chart(ctx, address)
	return address, err == nil
}

// namesChartApart knows that an address with oci:// is the chart's whole one. Argo CD then ignores "chart".
func (s *appSource) namesChartApart() bool {
	return s.node.Text("chart") != "" && !strings.HasPrefix(s.node.Text("repoURL"), "oci://")
}

// open returns the files of one of the Application's sources.
func (s *appSource) open(ctx context.Context, node *yamldoc.Node) (install.Tree, error) {
	url := node.Get("repoURL")
	revision := node.Text("targetRevision")
	if !strings.HasPrefix(url.Text(), "oci://") {
		repository := repositoryAt(s.File, url, revision)
		repository.Repointed = s.allow
		return repository.Open(ctx, s.env, s.out)
	}
	address := fetch.ArtifactAddress{Repository: url.Value}
	switch {
	case strings.HasPrefix(revision, "sha256:"):
		address.Digest = revision
	case strings.ContainsAny(revision, "*^~<>= "):
		address.Range = revision
	default:
		address.Tag = revision
	}
	name, err := s.env.Fetcher.ResolveArtifact(ctx, address)
	if err != nil {
		return install.Tree{}, err
	}
	repoint := func(address string, to source.Sources, edits *source.Edits) {
		s.setURL(url, address, to.PlainHTTP, edits)
	}
	return install.Artifact{Name: name, File: s.File, Node: url, Repoint: repoint}.Open(ctx, s.env, s.out)
}

func repositoryAt(file *source.File, url *yamldoc.Node, revision string) install.Repository {
	if revision == "HEAD" {
		revision = ""
	}
	return install.Repository{Address: url.Text(), Revision: fetch.Revision{Name: revision}, File: file, Node: url}
}

// readOverrides reads the files in which Argo CD's image updater, among others, keeps its changes.
func (s *appSource) readOverrides() error {
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + s.Name + ".yaml"} {
		file, err := s.tree.Read(path.Join(s.folder, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		roots, isValid := file.Documents()
		if !isValid {
			return hint.Errorf("%s is not valid YAML", file.Label()).WithFix("correct it")
		}
		s.out.Build(file)
		for _, root := range roots {
			s.overrides = append(s.overrides, options{file, root})
		}
	}
	return nil
}

// holderOf returns the options in which the field at some keys counts.
func (s *appSource) holderOf(keys ...string) options {
	holder := options{s.File, s.node}
	for _, override := range s.overrides {
		if override.node.Get(keys...) != nil {
			holder = override
		}
	}
	return holder
}

func (s *appSource) option(keys ...string) *yamldoc.Node {
	return s.holderOf(keys...).node.Get(keys...)
}

// tool goes by the options that are given, and else by what the folder holds.
func (s *appSource) tool(folder source.Input) string {
	if s.option("plugin").Is(yamldoc.Map) {
		return "plugin"
	}
	for _, tool := range []string{"helm", "kustomize", "directory"} {
		if !s.option(tool).Empty() {
			return tool
		}
	}
	if helm.IsChart(folder) {
		return "helm"
	}
	if _, isBuilt := kustomize.FileIn(folder); isBuilt {
		return "kustomize"
	}
	return "directory"
}

func (s *appSource) build() {
	keys := []string{"kustomize"}
	overrides := &kustomize.Overrides{
		File:          s.File,
		Node:          s.node,
		Keys:          keys,
		Namespace:     s.option("kustomize", "namespace").Text(),
		ImagesAreText: true,
	}
	strongest := overrides
	for _, override := range s.overrides {
		strongest.Stronger = &kustomize.Overrides{File: override.file, Node: override.node, Keys: keys}
		strongest = strongest.Stronger
	}
	s.out.Ask(&kustomize.Install{Installer: s.Installer, Tree: s.tree, Path: s.folder, Overrides: overrides})
}

func (s *appSource) namespace() string {
	return cmp.Or(s.option("helm", "namespace").Text(), s.spec.Text("destination", "namespace"))
}
