//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestAnsible uses the playbook as an operator does: a dry run, the real one, and the real one again.
func TestAnsible(t *testing.T) {
	t.Parallel()
	p := newPlay(t)
	site := p.startRegistry(registryOptions{tls: true, login: true})
	p.variables["airgap_registry"] = site.host + "/k8s"
	p.variables["airgap_ca_file"] = site.caFile
	p.variables["airgap_authfile"] = site.authFile
	p.variables["airgap_pull_authfile"] = site.authFile
	p.variables["airgap_restart"] = true

	dryRun := p.runChanging("--check", "--diff", "-vvv")
	wantContains(t, dryRun, `+pause_image = \"`+site.host, `+sandbox_image = \"`+site.host)
	p.requireUntouched(site)

	realRun := p.runChanging("--diff", "-vvv")
	wantForetoldChanges(t, dryRun, realRun)
	wantNoLogin(t, dryRun+realRun)
	p.wantNoNodeFile(".tar", "a node has the whole bundle")
	restarts := p.restarts()
	wantContains(t, restarts, "try-restart crio.service", "try-restart containerd.service")

	p.runUnchanged()
	if p.restarts() != restarts {
		t.Error("the second run restarted a runtime")
	}

	p.wantATrapToFailItsNode()
}

// dryPlaybook takes the role's folder.
const dryPlaybook = `[{hosts: all, gather_facts: false, check_mode: true, roles: [%q]}]`

// TestAnsibleInADryPlay also names the login from the home folder.
func TestAnsibleInADryPlay(t *testing.T) {
	t.Parallel()
	p := newPlay(t)
	site := p.startRegistry(registryOptions{tls: true, login: true})
	p.playbook = p.write("dry.yml", fmt.Sprintf(dryPlaybook, filepath.Join(checkout, "ansible/roles/airgap")))
	p.write("home/auth.json", p.read(site.authFile))
	p.setenv("HOME=" + p.path("home"))
	p.variables["airgap_registry"] = site.host
	p.variables["airgap_ca_file"] = site.caFile
	p.variables["airgap_authfile"] = "~/auth.json"

	p.runChanging()
	p.requireUntouched(site)
}

// requireUntouched ends the test if a dry run has written a file, pushed an image or restarted a runtime.
func (p *play) requireUntouched(site *registry) {
	p.t.Helper()
	// Each node starts with one file, its runtime's configuration.
	files := p.nodeFiles()
	if len(files) != playNodes {
		p.t.Fatalf("the dry run changed the nodes' files: %v", files)
	}
	if strings.Contains(p.read(site.log), "PUT ") {
		p.t.Fatal("the dry run pushed to the registry")
	}
	if p.restarts() != "" {
		p.t.Fatal("the dry run restarted a runtime")
	}
}

func wantForetoldChanges(t *testing.T, dryRun, realRun string) {
	t.Helper()
	const change = "\nchanged: ["
	foretold := strings.Count(dryRun, change)
	made := strings.Count(realRun, change)
	if foretold > made {
		t.Errorf("the dry run foretold %d changes, and there were %d", foretold, made)
	}
}

func wantNoLogin(t *testing.T, output string) {
	t.Helper()
	// The end of sitePassword is found whether or not the output escapes it.
	const passwordEnd = `\word`
	if strings.Contains(output, encodedSiteLogin()) || strings.Contains(output, passwordEnd) {
		t.Error("the login is in the play's output")
	}
}

// wantATrapToFailItsNode leaves a backup among one node's static pods. The play must fail there, with the cause.
func (p *play) wantATrapToFailItsNode() {
	p.t.Helper()
	p.write(containerdRoot+"/etc/kubernetes/manifests/etcd.yaml.bak", "")
	result := p.tryPlaybook("--check")
	wantContains(p.t, result.stdout, "fatal: [two]", "backup-file")
	if result.code == 0 || strings.Contains(result.stdout, "fatal: [one]") {
		p.t.Errorf("exit %d\n%s", result.code, result.stdout)
	}
}

func TestAnsibleAfterAFailure(t *testing.T) {
	t.Parallel()
	p := newPlay(t)
	p.variables["airgap_registry"] = p.startRegistry(registryOptions{}).host
	p.variables["airgap_plain_http"] = true
	p.variables["airgap_restart"] = true

	// The first node has no runtime, and the second fails to restart its own.
	p.check(os.RemoveAll(p.path(crioRoot + "/etc")))
	p.write("fail containerd.service", "")
	wantContains(t, p.tryPlaybook().stdout, "fatal: [one]", "airgap_runtime is auto", "failed: [two]")

	// The second node's files are right by now, and its runtime has still to read them.
	p.installCRIO()
	p.runChanging()
	wantContains(t, p.restarts(), "reload-or-try-restart crio.service", "try-restart containerd.service")
	p.wantNoNodeFile("needs-", "a reminder is left")
}

func TestAnsibleWithAGap(t *testing.T) {
	t.Parallel()
	p := newPlay(t)
	site := p.startRegistry(registryOptions{})
	p.variables["airgap_registry"] = site.host
	p.variables["airgap_plain_http"] = true

	p.write("job.yaml", "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n    - image: ${JOB_IMAGE}\n")
	if result := p.try("airgap", "bundle", "job.yaml", "-o", "job.tar"); result.code != 3 {
		t.Fatalf("bundle: exit %d\n%s", result.code, result.stderr)
	}
	p.variables["airgap_bundle"] = []string{p.path("site.tar"), p.path("job.tar")}

	refused := p.tryPlaybook()
	if refused.code == 0 {
		t.Fatalf("the play passed with an open gap\n%s", refused.stdout)
	}
	wantContains(t, refused.stdout, "${JOB_IMAGE}", "add placeholder:job.yaml to airgap_accept_gaps")
	p.requireUntouched(site)

	p.variables["airgap_accept_gaps"] = []string{"placeholder:job.yaml"}
	p.runChanging()
}

// TestAnsibleServe has no systemd, so it starts the unit's command itself. The bundle is in volumes.
func TestAnsibleServe(t *testing.T) {
	t.Parallel()
	p := newPlay(t, "--split", "1MiB")
	address := freeAddress(t)
	files := p.makeCertificates()
	p.variables["airgap_registry"] = address + "/k8s"
	p.variables["airgap_ca_file"] = files.ca
	p.variables["airgap_serve_host"] = "two"
	p.variables["airgap_serve_cert"] = files.certificate
	p.variables["airgap_serve_key"] = files.key
	p.variables["airgap_check"] = false
	p.runChanging()

	command := p.unitCommand(containerdRoot + "/etc/systemd/system/airgap-serve.service")
	p.start(command[0], command[1:]...)
	waitForPort(t, address)

	p.variables["airgap_check"] = true
	p.runUnchanged()
}

// unitCommand returns the words of a unit's ExecStart. The role writes each as a JSON string.
func (p *play) unitCommand(unit string) []string {
	p.t.Helper()
	line := textBetween(p.read(unit), "ExecStart=", "\n")
	list := "[" + strings.ReplaceAll(line, `" "`, `","`) + "]"
	var words []string
	p.check(json.Unmarshal([]byte(list), &words))
	return words
}

func TestAnsibleLint(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.searchFirst(folderOf(t, "ansible-lint"))
	w.setenv("LC_ALL=C.UTF-8")

	// ansible-lint leaves a cache in the folder that it looks at, so it gets a copy.
	w.run("cp", "-RL", filepath.Join(checkout, "ansible"), ".")
	w.run("cp", "-L", filepath.Join(checkout, "examples/ansible/preinstall.yml"), "ansible")
	w.run("env", "-C", "ansible", "ansible-lint", "--offline")
}
