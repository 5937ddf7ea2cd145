package helmfile

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/request/kustomize"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// release is an item of "releases".
type release struct {
	*state
	own       node
	installer *source.Installer
	// data is what its templates know as .Release, and err the first failure of one.
	data map[string]any
	err  error
}

func (s *state) newRelease(ctx context.Context, own node) *release {
	r := &release{state: s, own: own}
	labels := map[string]any{}
	for _, written := range r.definitions("labels") {
		maps.Copy(labels, asMap(written.Get("labels").Any()))
	}
	maps.Copy(labels, asMap(s.field("commonLabels").Any()))
	r.data = map[string]any{"Labels": labels, "KubeContext": r.field("kubeContext").Text()}
	for _, field := range releaseData {
		r.data[field.name] = r.field(field.key).Text()
	}
	for _, field := range releaseData {
		r.data[field.name], _ = r.evaluate(ctx, r.field(field.key).Text(), r.data) // install reports a failure
	}
	r.installer = source.NewEntry(own.file, own.Node, "the release", fmt.Sprint(r.data["Name"]))
	return r
}

// releaseData are the fields that templates find in .Release. Each may be a template that uses those before it.
var releaseData = []struct{ name, key string }{
	{"Name", "name"},
	{"Namespace", "namespace"},
	{"Chart", "chart"},
	{"ChartVersion", "version"},
}

func asMap(value any) map[string]any {
	fields, _ := value.(map[string]any)
	return fields
}

// definitions returns the templates from which the release inherits a field, and then the release itself.
func (r *release) definitions(key string) []node {
	var all []node
	var add func(definition node, depth int)
	add = func(definition node, depth int) {
		for _, inherit := range definition.Get("inherit").Items() {
			if depth < maxDepth && !slices.Contains(inherit.Get("except").Texts(), key) {
				add(r.state.field("templates", inherit.Text("template")), depth+1)
			}
		}
		all = append(all, definition)
	}
	for _, name := range r.defaultTemplates() {
		add(r.state.field("templates", name), 1)
	}
	add(r.own, 0)
	return all
}

// defaultTemplates returns those that every release inherits from, unless it names them itself.
func (r *release) defaultTemplates() []string {
	defaults := r.state.field("defaultInherit")
	isNamed := func(name string) bool {
		return name == "" || slices.ContainsFunc(r.own.Get("inherit").Items(), func(inherit *yamldoc.Node) bool {
			return inherit.Text("template") == name
		})
	}
	return slices.DeleteFunc(append(defaults.Texts(), defaults.Text()), isNamed)
}

// field returns the node that counts for a key.
func (r *release) field(key string) node {
	for _, definition := range slices.Backward(r.definitions(key)) {
		if found := definition.get(key); found.Node != nil {
			return found
		}
	}
	return node{}
}

// list returns the items of a list, those that are inherited first.
func (r *release) list(key string) []node {
	var items []node
	for _, definition := range r.definitions(key) {
		items = append(items, definition.get(key).items()...)
	}
	return items
}

// filled returns a text with its template filled in. A failure goes to r.err.
func (r *release) filled(ctx context.Context, text string) string {
	text, err := r.evaluate(ctx, text, r.data)
	r.err = cmp.Or(r.err, err)
	return text
}

func (r *release) text(ctx context.Context, key string) string {
	return r.filled(ctx, r.field(key).Text())
}

func (r *release) install(ctx context.Context) {
	if !r.isInstalled(ctx) {
		return
	}
	chart := &helm.Install{
		Installer:   r.installer,
		Name:        r.text(ctx, "name"),
		Namespace:   r.text(ctx, "namespace"),
		KubeVersion: cmp.Or(r.field("kubeVersion").Text(), r.state.field("kubeVersion").Text()),
		APIVersions: slices.Concat(r.field("apiVersions").Texts(), r.state.field("apiVersions").Texts()),
	}
	r.setChart(ctx, chart)
	r.reportUnread()
	chart.Values = r.values(ctx)
	key := fmt.Sprint(r.installer.Origin, chart.Name, chart.Path, chart.Address, helm.Fingerprint(chart.Values))
	switch {
	case r.err != nil:
		install.Missing(r.installer, r.err, r.out)
	case r.seen[key]:
	case chart.Path != "" && !isChart(r.tree, chart.Path):
		resources := r.manifests(chart.Path)
		r.out.Ask(&kustomize.Install{Installer: r.installer, Tree: r.tree, Path: chart.Path, Resources: resources})
	default:
		r.out.Ask(chart)
	}
	r.seen[key] = true
}

func isChart(tree install.Tree, name string) bool {
	in := tree.Root().Child(name)
	return helm.IsChart(in) || !source.Exists(in.Path) || source.IsFile(in.Path)
}

// manifests returns those in a folder, which helmfile makes a chart of.
func (r *release) manifests(folder string) []string {
	var names []string
	for _, name := range r.tree.Files(folder, func(string) bool { return true }) {
		if source.Alone(name).NamedAsDocument() {
			names = append(names, strings.TrimPrefix(name, folder+"/"))
		}
	}
	return names
}

// isInstalled takes a release to be installed where that is unknown.
func (r *release) isInstalled(ctx context.Context) bool {
	if cmp.Or(r.text(ctx, "installedTemplate"), r.text(ctx, "installed")) == "false" {
		return false
	}
	condition := cmp.Or(r.text(ctx, "conditionTemplate"), r.field("condition").Text())
	isOn, _ := get(condition, true, r.state.values) // there is no error with a default
	return condition != "false" && isOn != false
}

func (r *release) setChart(ctx context.Context, chart *helm.Install) {
	name := r.text(ctx, "chart")
	version := r.text(ctx, "version")
	alias, inRepository, _ := strings.Cut(name, "/")
	repository := r.repository(alias)
	_, notLocal := r.tree.Find(path.Join(r.folder, name))
	switch {
	case name == "" || strings.Contains(name+version+repository.Text("url"), install.Unknown):
		r.err = cmp.Or(r.err, error(hint.Errorf("no file decides its chart")))
	case strings.Contains(name, "::"):
		r.err = hint.Errorf("airgap does not fetch a chart in that way")
	case repository.Node != nil:
		version = r.lockedVersion(inRepository, version)
		chart.Address = fetch.ChartAddress{Repository: urlOf(repository), Name: inRepository, Version: version}
		chart.Repoint = func(to helm.SiteChart, edits *source.Edits) { r.repointRepository(repository, to, edits) }
	case strings.HasPrefix(name, ".") || notLocal == nil:
		chart.Tree = r.tree
		chart.Path = path.Join(r.folder, name)
	default:
		chart.Address = fetch.ChartAddress{Name: name, Version: version}
		chart.Repoint = r.repointChart
	}
}

func (r *release) repository(name string) node {
	for _, repository := range r.state.list("repositories") {
		if repository.Text("name") == name {
			return repository
		}
	}
	return node{}
}

func urlOf(repository node) string {
	url := repository.Text("url")
	if source.IsTrue(repository.Text("oci")) && !strings.HasPrefix(url, "oci://") {
		return "oci://" + url
	}
	return url
}
