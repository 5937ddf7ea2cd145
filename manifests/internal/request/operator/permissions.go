package operator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/airgap-tools/airgap/manifests/internal/fields"
	"github.com/airgap-tools/airgap/manifests/internal/source"
)

// permission is one rule of a Role.
type permission struct {
	APIGroups []string `yaml:"apiGroups"`
	Resources []string `yaml:"resources"`
	Verbs     []string `yaml:"verbs"`
}

func (p permission) createsWorkloads() bool {
	return p.creates("apps", "*", "deployments", "statefulsets", "daemonsets") || p.creates("batch", "jobs", "cronjobs")
}

func (p permission) createsPods() bool { return p.creates("", "pods") }

func (p permission) createsAnything() bool { return p.creates("*", "*") }

// creates counts a * for every group only where the rule names its resources.
func (p permission) creates(group string, resources ...string) bool {
	isOne := func(name string) bool { return slices.Contains(resources, name) }
	mayCreate := slices.Contains(p.Verbs, "create") || slices.Contains(p.Verbs, "*")
	inGroup := slices.Contains(p.APIGroups, group)
	inAnyGroup := slices.Contains(p.APIGroups, "*") && !slices.Contains(p.Resources, "*")
	return mayCreate && (inGroup || inAnyGroup) && slices.ContainsFunc(p.Resources, isOne)
}

// reconciles reports whether the rule is one that the controller of a resource has.
func (p permission) reconciles(group, plural string) bool {
	isItsResource := func(name string) bool { return name == "*" || strings.HasPrefix(name+"/", plural+"/") }
	writes := func(verb string) bool { return verb == "*" || verb == "update" || verb == "patch" }
	return slices.Contains(p.APIGroups, group) &&
		slices.ContainsFunc(p.Resources, isItsResource) &&
		slices.ContainsFunc(p.Verbs, writes)
}

// permissionsOf returns what the roles among the inputs allow a workload.
func (all *inputs) permissionsOf(workload *source.Object) []permission {
	if workload.Kind == clusterServiceVersion {
		return slices.Concat(
			permissionsAt(workload, "spec.install.spec.permissions.*.rules.*"),
			permissionsAt(workload, "spec.install.spec.clusterPermissions.*.rules.*"),
		)
	}
	var allowed []permission
	for _, binding := range all.bindings()[accountOf(workload)] {
		role := all.object(binding.Node.Text("roleRef", "kind"), binding.Node.Text("roleRef", "name"), workload)
		if role != nil {
			allowed = append(allowed, permissionsAt(role, "rules.*")...)
		}
	}
	return allowed
}

func accountOf(workload *source.Object) string {
	return cmp.Or(workload.Node.Text("spec", "template", "spec", "serviceAccountName"), "default")
}

// withSameAccount returns the workloads that have the permissions of one. A CSV has its own.
func (all *inputs) withSameAccount(workload *source.Object) []*source.Object {
	return slices.DeleteFunc(slices.Clone(all.workloads), func(other *source.Object) bool {
		hasOwn := workload.Kind == clusterServiceVersion || other.Kind == clusterServiceVersion
		return hasOwn || other.Namespace != workload.Namespace || accountOf(other) != accountOf(workload)
	})
}

func permissionsAt(object *source.Object, path string) []permission {
	var allowed []permission
	for _, rule := range fields.Follow(object.Node, path) {
		var p permission
		if rule.Decode(&p) == nil {
			allowed = append(allowed, p)
		}
	}
	return allowed
}

// bindingsByAccount returns the bindings of roles, by the names of their service accounts.
func (all *inputs) bindingsByAccount() map[string][]*source.Object {
	bindings := map[string][]*source.Object{}
	for _, binding := range slices.Concat(all.byKind["ClusterRoleBinding"], all.byKind["RoleBinding"]) {
		for _, subject := range binding.Node.Get("subjects").Items() {
			if subject.Text("kind") == "ServiceAccount" {
				bindings[subject.Text("name")] = append(bindings[subject.Text("name")], binding)
			}
		}
	}
	return bindings
}
