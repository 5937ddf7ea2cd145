package ansiblehelm

import (
	"errors"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/yamldoc"
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/fetch"
	"github.com/airgap-tools/airgap/manifests/internal/install"
	"github.com/airgap-tools/airgap/manifests/internal/request/helm"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// release is a task that installs a chart.
type release struct {
	task
	installer    *source.Installer
	repositories []task
	variables    *ansible.Variables
	env          *source.Env
	out          *source.Found
}

// fill returns a text with its variables filled in, and install.Unknown for those that the files do not decide.
func (r *release) fill(text string) string {
	return install.Action.ReplaceAllStringFunc(text, func(action string) string {
		r.variables.Differ = false
		filled, err := ansible.Render(yamldoc.Raw(action), r.variables.Lookup)
		if err != nil || r.variables.Differ {
			return install.Unknown
		}
		return filled
	})
}

func (r *release) text(node *yamldoc.Node) string { return r.fill(node.Text()) }

func (r *release) install() error {
	if r.text(r.argument("release_state", "state")) == "absent" {
		return nil
	}
	chart := &helm.Install{
		Installer: r.installer,
		Name:      r.installer.Name,
		Namespace: r.text(r.argument("release_namespace", "namespace")),
		SkipCRDs:  source.IsTrue(r.text(r.argument("skip_crds"))),
	}
	if err := r.setChart(chart); err != nil {
		return err
	}
	if r.argument("post_renderer") != nil {
		install.UnknownValues(r.installer, errors.New("airgap runs no post_renderer"), r.out)
	}
	chart.Values = r.values()
	r.out.Ask(chart)
	return nil
}

func (r *release) setChart(chart *helm.Install) error {
	name := r.text(r.argument("chart_ref"))
	address := fetch.ChartAddress{
		Repository: r.text(r.argument("chart_repo_url")),
		Name:       name,
		Version:    r.text(r.argument("chart_version")),
	}
	alias, inRepository, _ := strings.Cut(name, "/")
	added := r.repositoryNamed(alias)
	if added != nil && address.Repository == "" {
		address.Repository = r.text(added.argument("repo_url", "url"))
		address.Name = inRepository
	}
	if strings.Contains(address.Repository+address.Name+address.Version, install.Unknown) {
		return hint.Errorf("no file decides the variables that name its chart")
	}
	if tree, folder, err := r.find(name); err == nil && address.Repository == "" {
		chart.Tree = tree
		chart.Path = folder
		return nil
	}
	chart.Address = address
	chart.Repoint = func(to helm.SiteChart, edits *source.Edits) { r.repoint(to, added, edits) }
	return nil
}

func (r *release) repositoryNamed(name string) *task {
	for _, repository := range r.repositories {
		if r.text(repository.argument("repo_name", "name")) == name {
			return &repository
		}
	}
	return nil
}

// find looks for a path beside the file, and at the root of the repository. Where a task runs, no file says.
func (r *release) find(name string) (install.Tree, string, error) {
	tree := install.Around(r.env, r.file.Input)
	var err error
	for _, folder := range []string{tree.NameOf(r.file.Parent()), "."} {
		if _, err = tree.Find(path.Join(folder, name)); err == nil && !path.IsAbs(name) {
			return tree, path.Join(folder, name), nil
		}
	}
	return tree, "", hint.Errorf("%s is not in the repository", strings.ReplaceAll(name, install.Unknown, "*"))
}

// repoint names the chart by its whole address, since helm_repository cannot add a registry. added may be nil.
func (r *release) repoint(to helm.SiteChart, added *task, edits *source.Edits) {
	editor := edits.YAML(r.file)
	if r.text(r.argument("chart_ref")) != to.URL() {
		to.SetURL(r.argument("chart_ref"), r.argument("chart_repo_url"), editor)
	}
	to.PutVersion(r.arguments, "chart_version", editor)
	if to.PlainHTTP {
		editor.Put(r.arguments, true, "plain_http")
	}
	if added != nil {
		edits.YAML(added.file).Put(added.arguments, "absent", added.nameOf("repo_state", "state"))
	}
}

// values returns values_files in order, then the task's own, and then set_values.
func (r *release) values() []helm.Values {
	var values []helm.Values
	for _, name := range r.argument("values_files").Items() {
		if file, err := r.read(r.text(name)); err == nil {
			values = append(values, helm.File(file))
		} else {
			install.UnknownValues(r.installer, err, r.out)
		}
	}
	key := r.nameOf("values", "release_values")
	own := helm.Inline(r.file, r.arguments, key)
	switch written := r.argument(key); {
	case written.Is(yamldoc.Scalar) && !written.Empty():
		values = append(values, r.valuesOfVariable(written.Value))
	case strings.Contains(written.String(), "{{"):
		values = append(values, own.Evaluated(r.fillValues(written)))
	default:
		values = append(values, own)
	}
	for _, item := range r.argument("set_values").Items() {
		key, value, _ := strings.Cut(r.text(item.Get("value")), "=")
		set := helm.Set
		if item.Text("value_type") == "string" {
			set = helm.SetString
		}
		values = append(values, set(nil, key, nil).Evaluated(value))
	}
	return values
}

// valuesOfVariable takes "{{ NAME }}". What any other expression gives is unknown.
func (r *release) valuesOfVariable(expression string) helm.Values {
	r.variables.Differ = false
	variable := r.variables.Lookup(strings.Trim(expression, "{} "))
	if !variable.Is(yamldoc.Map) || r.variables.Differ {
		return helm.Computed(install.Unknown)
	}
	return helm.Computed(r.fillValues(variable))
}

func (r *release) read(name string) (*source.File, error) {
	tree, found, err := r.find(name)
	if err != nil {
		return nil, err
	}
	return tree.Read(found)
}

// fillValues gives a value that is all one expression the type that YAML would.
func (r *release) fillValues(written *yamldoc.Node) string {
	filled, _ := install.FillIn(written.Any(), func(text string) (any, error) {
		value := r.fill(text)
		isBoolean := strings.EqualFold(value, "true") || strings.EqualFold(value, "false")
		if isBoolean && value != text {
			return source.IsTrue(value), nil
		}
		return value, nil
	})
	text, _ := yaml.Marshal(filled) // it was decoded from YAML
	return string(text)
}
