//go:build e2e

package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// distinctNodeImages is how many values osn_image takes among the hosts of inventoryFiles.
const distinctNodeImages = 6

// Each host has its own node image, by another of Ansible's rules.
var inventoryFiles = map[string]string{
	"hosts": `[OSEv3:children]
masters
nodes
[OSEv3:vars]
openshift_deployment_type = 'origin' # quoted
team=acme
osn_image=quay.io/{{ team }}/cluster:1
[all:vars]
osn_image=quay.io/acme/all:1
[masters]
m1
[nodes:children]
a
b
c
filed
[nodes]
plain
line:2222 osn_image="quay.io/{{ team | default('none') }}/line:1" other=1 # comment
n[08:10]
[a]
ab
ac
[b]
ab
[c]
ac
[filed]
f1
[a:vars]
osn_image="quay.io/acme/a:1"
[b:vars]
osn_image=quay.io/acme/b:1
[c:vars]
osn_image=quay.io/acme/c:1
ansible_group_priority=0
[filed:vars]
osn_image=quay.io/acme/loses:1
`,
	"group_vars/filed/1.yml": "osn_image: quay.io/acme/loses:2\n",
	"group_vars/filed/2.yml": "names: {node: [filed]}\n" +
		"osn_image: \"{{ 'quay.io/' ~ team }}/{{ names['node'][0] }}:1\"\n",
	"host_vars/n09.json": `{"osn_image": "quay.io/acme/n09:1"}`,
}

// TestInventoryAgainstAnsible has Ansible work out an OKD 3.11 inventory's variables, before and after a rewrite.
func TestInventoryAgainstAnsible(t *testing.T) {
	w := newWorkspace(t)
	w.setenv("LC_ALL=C.UTF-8")
	for name, content := range inventoryFiles {
		w.write(name, content)
	}
	w.wantSameNodeImages()

	w.run("airgap", "rewrite", "hosts", "--registry", "registry:5000", "--in-place")
	w.wantSameNodeImages()

	got := w.ansibleValues("{{oreg_url}},{{osm_etcd_image}}")
	want := []string{
		"registry:5000/quay.io/openshift/origin-${component}:${version},registry:5000/quay.io/coreos/etcd:v3.2.32",
	}
	if !slices.Equal(got, want) {
		t.Errorf("Ansible reads %s, want %s", got, want)
	}
}

// wantSameNodeImages compares the hosts' node images as airgap and Ansible see them. Only those are acme's.
func (w *workspace) wantSameNodeImages() {
	w.t.Helper()
	var got []string
	for _, image := range w.scan("hosts") {
		if strings.Contains(image, "/acme/") {
			got = append(got, image)
		}
	}
	want := w.ansibleValues("{{osn_image}}")
	if !slices.Equal(got, want) || len(want) != distinctNodeImages {
		w.t.Errorf("airgap lists %s, and Ansible %s", got, want)
	}
}

var debugMessage = regexp.MustCompile(`"msg": "(.*)"`)

// ansibleValues returns the values that a template takes among the hosts, sorted and once each.
func (w *workspace) ansibleValues(template string) []string {
	w.t.Helper()
	output := w.run("ansible", "-i", "hosts", "all", "-m", "debug", "-a", "msg="+template)
	return sortedSet(captures(debugMessage, output))
}
