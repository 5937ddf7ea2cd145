package openshift3

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/manifests/internal/ansible"
	"github.com/airgap-tools/airgap/manifests/internal/source"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const originInventory = `[OSEv3:children]
masters
[masters]
m1
[OSEv3:vars]
openshift_deployment_type=origin
`

// scan reads an inventory as if from standard input, so that no folder is looked into. The mapping may be nil.
func scan(t *testing.T, content, version string, mapping *ref.Mapping) (*source.File, *source.Found) {
	t.Helper()
	env := &source.Env{Mapping: mapping, Source: func(image ref.Ref) ref.Ref { return image }}
	file := &source.File{Input: source.Input{Path: source.Stdin, Given: true}, Text: content}
	var out source.Found
	if !Format(env, version).File(file, &out) {
		t.Fatal("the inventory was not recognised")
	}
	if err := out.Requests[0].Resolve(t.Context(), env, &out); err != nil {
		t.Fatal(err)
	}
	return file, &out
}

// imageOf returns the first image that is listed for a component, or "".
func imageOf(found *source.Found, component string) string {
	for _, finding := range found.Findings {
		if finding.Origin.Detail == component {
			return finding.Ref.String()
		}
	}
	return ""
}

func TestImageNames(t *testing.T) {
	const sitePattern = "oreg_url=reg.site/p/openshift/origin-${component}:${version}"
	for _, c := range []struct{ variables, version, component, want string }{
		{component: "node", want: "quay.io/openshift/origin-node:v3.11"},
		{version: "3.11.100", component: "node", want: "docker.io/openshift/origin-node:v3.11"},
		{variables: "openshift_release=v3.11.1", component: "node", want: "quay.io/openshift/origin-node:v3.11.1"},
		{variables: "osn_image=reg.site/${component}:1", component: "node", want: "reg.site/node:1"},
		{variables: sitePattern, component: "node", want: "reg.site/p/openshift/origin-node:v3.11"},
		{variables: sitePattern, component: "etcd", want: "reg.site/p/coreos/etcd:v3.2.32"},
		{variables: sitePattern, version: "3.11.0", component: "etcd", want: "reg.site/coreos/etcd:v3.2.22"},
		{variables: "oreg_url=reg:5000/o/${component}:1", component: "etcd", want: "quay.io/coreos/etcd:v3.2.32"},
		{variables: "openshift_hosted_manage_router=false", component: "haproxy-router", want: ""},
		{
			variables: "etcd_image_dict={'origin': 'quay.io/coreos/etcd:v3.2.26'}\n" + sitePattern,
			component: "etcd", want: "reg.site/p/coreos/etcd:v3.2.26",
		},
		{
			variables: "osm_etcd_image={{ etcd_image_dict[openshift_deployment_type] }}\n" + sitePattern,
			component: "etcd", want: "quay.io/coreos/etcd:v3.2.32",
		},
		{
			variables: "openshift_image_config_latest=true",
			component: "docker-builder", want: "quay.io/openshift/origin-docker-builder:latest",
		},
		{variables: "openshift_image_config_latest=true", component: "pod", want: "quay.io/openshift/origin-pod:v3.11"},
		{variables: "our_image=reg.site/ours:1", component: "our_image", want: "reg.site/ours:1"},
	} {
		_, found := scan(t, originInventory+c.variables, c.version, nil)
		if got := imageOf(found, c.component); got != c.want || len(found.Errors) > 0 {
			t.Errorf("%+v: got %q, %v", c, got, found.Errors)
		}
	}
}

func TestFaultIsReportedOnce(t *testing.T) {
	_, found := scan(t, originInventory+"oreg_url=reg.site/${component}:${version} # ours", "", nil)
	if len(found.Errors) != 1 || !strings.Contains(hint.Fix(found.Errors[0]), "move the comment") {
		t.Errorf("got %v", found.Errors)
	}
}

func TestRepoint(t *testing.T) {
	mapping, err := ref.NewMapping("reg.site", ref.LayoutPath)
	if err != nil {
		t.Fatal(err)
	}
	inventory := originInventory + "osn_image=quay.io/acme/${component}:{{ openshift_image_tag }}\n"
	file, found := scan(t, inventory, "", mapping)
	var moves []*source.Move
	for _, finding := range found.Findings {
		target, err := mapping.Target(finding.Ref)
		if err != nil {
			t.Fatal(err)
		}
		moves = append(moves, &source.Move{Finding: finding, To: target})
	}
	var edits source.Edits
	if err := found.Findings[0].Place.Repoint(moves, &edits); err != nil {
		t.Fatal(err)
	}
	texts, err := edits.Texts()
	if err != nil {
		t.Fatal(err)
	}
	want := originInventory +
		"osn_image=reg.site/acme/${component}:{{ openshift_image_tag }}\n" +
		"oreg_url=reg.site/openshift/origin-${component}:${version}\n" +
		"osm_etcd_image=reg.site/coreos/etcd:v3.2.32\n"
	if !strings.HasPrefix(texts[file], want) {
		t.Errorf("got\n%s\nwant it to start with\n%s", texts[file], want)
	}
}

func TestRecognise(t *testing.T) {
	emptyFolder := t.TempDir()
	for content, want := range map[string]ansible.Form{
		"[OSEv3:children]\nmasters":            ansible.INIInventory,
		"[masters]\nm1 oreg_url=x":             ansible.INIInventory,
		"[masters]\nm1":                        ansible.NotInventory,
		"all: {children: {OSEv3: {vars: {}}}}": ansible.YAMLInventory,
		"OSEv3: {vars: [":                      ansible.YAMLInventory,
		"openshift_deployment_type: origin":    ansible.ExtraVariables,
		"OSEv3: {vars: {}}\n---\na: b":         ansible.NotInventory,
	} {
		if got := recognise(content, emptyFolder); got != want {
			t.Errorf("%q: got %d, want %d", content, got, want)
		}
	}
}

func TestPatch(t *testing.T) {
	for version, want := range map[string]int{
		"":                             newestPatch,
		"v3.11.0":                      firstPatch,
		"openshift-ansible-3.11.154-1": 154,
	} {
		if got, err := Patch(version); err != nil || got != want {
			t.Errorf("%q: got %d, %v", version, got, err)
		}
	}
	if _, err := Patch("3.10.1"); hint.Fix(err) == "" {
		t.Errorf("got %v", err)
	}
}
