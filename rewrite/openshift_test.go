package rewrite

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/airgap-tools/airgap/internal/proptest"
	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// variable is a setting of an OpenShift 3 inventory. PREFIX in its value depends on the deployment type.
type variable struct{ name, value string }

var inventorySettings = []variable{
	{"openshift_image_tag", "v3.11.7"},
	{"oreg_url", "mirror.corp:5000/a/openshift/PREFIX-${component}:${version}"},
	{"oreg_url", "docker.io/openshift/PREFIX-${component}:v3.11.0"},
	{"oreg_url", "{{ corp | default('satellite.corp') }}/org-PREFIX-${component}:${version}"},
	{"osn_image", "quay.io/acme/node:{{ openshift_deployment_type }}"},
	{"etcd_image", "acme/etcd@sha256:" + strings.Repeat("a", 64)},
	{"openshift_hosted_router_registryurl", "quay.io/acme/r-${component}:${version}"},
	{"openshift_cluster_monitoring_operator_grafana_image", "quay.io/acme/grafana"},
	{"openshift_cluster_monitoring_operator_install", "false"},
	{"openshift_logging_fluentd_image", "quay.io/acme/fluentd"},
	{"openshift_logging_install_logging", "true"},
	{"openshift_logging_use_mux", "true"},
	{"openshift_metrics_install_metrics", "yes"},
	{"openshift_use_crio", "True"},
	{"openshift_crio_enable_docker_gc", "true"},
	{"openshift_enable_olm", "true"},
	{"openshift_use_calico", "true"},
	{"openshift_use_kuryr", "true"},
	{"openshift_descheduler_install", "true"},
}

// inventoryForm is a way to write an inventory. Its line takes a name and a value, and its tail a group of hosts.
type inventoryForm struct{ head, line, tail string }

const (
	iniHead = "[OSEv3:children]\nmasters\n\n[OSEv3:vars]\n"
	iniTail = "\n[masters]\nm1\n[%s]\nn1\n"
)

var inventoryForms = []inventoryForm{
	{head: iniHead, line: "# why\n%s=%s\n", tail: iniTail},
	{head: iniHead, line: "%s = \"%s\"  # why\n", tail: iniTail},
	{
		head: "OSEv3:\n  vars:\n",
		line: "    %s: \"%s\" # why\n",
		tail: "  children:\n    masters: {hosts: {m1: }}\n    %s: {hosts: {n1: }}\n",
	},
}

func drawInventory(t *rapid.T) string {
	prefixes := map[string]string{"origin": "origin", "openshift-enterprise": "ose"}
	deployment := rapid.SampledFrom([]string{"origin", "openshift-enterprise"}).Draw(t, "deployment")
	group := rapid.SampledFrom([]string{"nodes", "glusterfs", "glusterfs_registry"}).Draw(t, "group")
	form := rapid.SampledFrom(inventoryForms).Draw(t, "form")
	settings := rapid.SliceOfDistinct(rapid.SampledFrom(inventorySettings), func(v variable) string { return v.name })

	content := form.head + fmt.Sprintf(form.line, "openshift_deployment_type", deployment)
	for _, setting := range settings.Draw(t, "settings") {
		value := strings.Replace(setting.value, "PREFIX", prefixes[deployment], 1)
		content += fmt.Sprintf(form.line, setting.name, value)
	}
	return content + fmt.Sprintf(form.tail, group)
}

func drawMapping(t *rapid.T) *ref.Mapping {
	registry := rapid.SampledFrom([]string{"registry:5000", "reg.site/okd", "quay.io/site"}).Draw(t, "registry")
	layout := rapid.SampledFrom([]ref.Layout{ref.LayoutHost, ref.LayoutPath, ref.LayoutFlat}).Draw(t, "layout")
	mapping, err := ref.NewMapping(registry, layout)
	must(t, err)
	return mapping
}

func TestInventoryProperties(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		encode := drawEncoding(t, "plain", "crlf", "bom", "no-final-newline")
		before := encode(drawInventory(t))
		playbooks := rapid.SampledFrom([]string{"", "v3.11.0", "3.11.219"}).Draw(t, "playbooks")
		mapping := drawMapping(t)
		unmapped := manifests.Options{OpenShiftAnsible: playbooks}
		mapped := manifests.Options{OpenShiftAnsible: playbooks, Mapping: mapping}

		sources := scanText(t, before, unmapped)
		bundle := &record.Record{}
		var targets []string
		for _, need := range sources.Needs() {
			bundle.Images = append(bundle.Images, record.Image{Need: need})
			target, err := mapping.Target(need.Ref)
			must(t, err)
			targets = append(targets, target.String())
		}
		slices.Sort(targets)
		if mapping.Check(record.Set{bundle}.Refs()) != nil {
			t.Skip("two sources share a name in this layout")
		}

		once := rewriteText(t, before, mapped)
		if diff := cmp.Diff(targets, imageNames(scanText(t, once, unmapped))); diff != "" {
			t.Fatalf("the scan of the result is not the mapped scan:\n%s\n%s", diff, once)
		}
		secondTrip := mapped
		secondTrip.Bundles = record.Set{bundle}
		if diff := cmp.Diff(imageNames(sources), imageNames(scanText(t, once, secondTrip))); diff != "" {
			t.Fatalf("the second trip has other sources:\n%s\n%s", diff, once)
		}
		if diff := cmp.Diff(once, rewriteText(t, once, mapped)); diff != "" {
			t.Fatalf("rewriting twice differs from once:\n%s", diff)
		}
		if strings.Count(once, "# why") != strings.Count(before, "# why") {
			t.Fatalf("a comment is lost:\n%s", once)
		}
	})
}

const (
	upstreamAuth = "VVBTVFJFQU0="
	siteAuth     = "c2l0ZTpwdw=="
	hostPassword = "bmc-password"
	siteCA       = "-----BEGIN CERTIFICATE-----\nQUJD\n-----END CERTIFICATE-----\n"
)

// installConfigEntries has, for each entry of an install-config, the ways in which it may be written.
var installConfigEntries = [][]string{
	{"apiVersion: v1"},
	{"baseDomain: site.example"},
	{
		`pullSecret: '{"auths":{"quay.io":{"auth":"` + upstreamAuth + `"}}}'`,
		`pullSecret: "{\"auths\": {\"quay.io\": {\"auth\": \"` + upstreamAuth + `\"}}}" # from the console`,
		"pullSecret: '{\"auths\": {\"quay.io\": {\"auth\":\n  \"" + upstreamAuth + "\"}}}'",
		"pullSecret: |\n  {\n    \"auths\": {\n      \"quay.io\": {\n" +
			"        \"auth\": \"" + upstreamAuth + "\"\n      }\n    }\n  }",
		"pullSecret: >-\n  {\"auths\": {\"quay.io\":\n  {\"auth\": \"" + upstreamAuth + "\"}}}",
		"pullSecret:\n" + `  '{"auths":{"reg.site":{"auth":"b2xk"},"quay.io":{"auth":"` + upstreamAuth + `"}}}'`,
	},
	{
		"sshKey: ssh-ed25519 AAAA",
		"sshKey: |\n  ssh-ed25519 AAAA",
	},
	{
		"platform:\n  baremetal:\n    hosts:\n    - bmc:\n        password:\n          " + hostPassword,
		"platform: {vsphere: {password: " + hostPassword + "}}",
	},
	{
		"# nothing",
		"imageDigestSources:",
		"imageDigestSources: []",
		"imageDigestSources:\n- source: a.example/b\n  mirrors: [c.example/d]",
	},
	{
		"# pullSecret: '" + upstreamAuth + "'",
		"additionalTrustBundle:",
		`additionalTrustBundle: ""`,
		"additionalTrustBundle: |\n  # corporate\n  -----BEGIN CERTIFICATE-----\n  REVG\n  -----END CERTIFICATE-----",
	},
}

func drawInstallConfig(t *rapid.T) string {
	var entries []string
	for _, forms := range installConfigEntries {
		entries = append(entries, rapid.SampledFrom(forms).Draw(t, "entry"))
	}
	entries = rapid.Permutation(entries).Draw(t, "order")
	encode := drawEncoding(t, "plain", "crlf", "no-final-newline")
	return encode(strings.Join(entries, "\n") + "\n")
}

func TestInstallConfigProperties(t *testing.T) {
	site := &manifests.Site{
		Registry: "reg.site/ocp",
		CA:       siteCA,
		Auth:     siteAuth,
		Releases: []record.Release{{Version: "4.18.1"}},
		Mirrors: []manifests.Mirror{
			{Source: "quay.io/a/b", Mirror: "reg.site/ocp/b"},
			{Source: "quay.io/a/c", Mirror: "reg.site/ocp/c"},
		},
	}
	setSite := func(t *rapid.T, content string) manifests.File {
		repointed, err := scanText(t, content, manifests.Options{}).Repoint(t.Context(), manifests.Plan{Site: site})
		must(t, err)
		return repointed.Files[0]
	}
	proptest.Check(t, func(t *rapid.T) {
		before := drawInstallConfig(t)
		once := setSite(t, before)
		checkInstallConfig(t, once.New, len(site.Mirrors)+strings.Count(before, "source:"))

		diff := Diff(once)
		if !strings.Contains(diff, "reg.site/ocp/b") {
			t.Fatalf("the diff hides the mirrors:\n%s", diff)
		}
		for _, secret := range []string{upstreamAuth, siteAuth, hostPassword} {
			if strings.Contains(diff, secret) {
				t.Fatalf("the diff shows a secret:\n%s", diff)
			}
		}
		if twice := setSite(t, string(once.New)); string(twice.New) != string(once.New) {
			t.Fatalf("rewriting twice differs from once:\n%s", twice.New)
		}
	})
}

func checkInstallConfig(t *rapid.T, content []byte, wantMirrors int) {
	t.Logf("result:\n%s", content)
	var config struct {
		PullSecret            string
		AdditionalTrustBundle string
		ImageDigestSources    []any
	}
	must(t, yaml.Unmarshal(content, &config))
	var secret struct {
		Auths map[string]struct{ Auth string }
	}
	must(t, json.Unmarshal([]byte(config.PullSecret), &secret))

	if secret.Auths["quay.io"].Auth != upstreamAuth || secret.Auths["reg.site"].Auth != siteAuth {
		t.Fatal("the pull secret lacks a login")
	}
	if !strings.Contains(config.AdditionalTrustBundle, strings.TrimSpace(siteCA)) {
		t.Fatal("the trust bundle lacks the site's CA")
	}
	if got := len(config.ImageDigestSources); got != wantMirrors {
		t.Fatalf("got %d mirrors, want %d", got, wantMirrors)
	}
}
