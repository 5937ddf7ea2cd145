package preflight

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

func TestNodeRules(t *testing.T) {
	site := startSite(t, registrytest.Options{})
	must(site.Push("rancher/mirrored-pause", "3.6", registrytest.Image{}))
	portal := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<html>Welcome</html>")
	}))
	defer portal.Close()
	hosts := strings.NewReplacer("SITE", site.Host, "PORTAL", portal.Listener.Addr().String())

	const (
		options    = "etc/rancher/k3s/config.yaml"
		mirrors    = "etc/rancher/k3s/registries.yaml"
		hubAtSite  = "mirrors:\n  docker.io: {endpoint: ['http://SITE']}\n"
		pause      = "rancher/mirrored-pause:3.6"
		toServices = "eth0 00002B0A 00000000 0001 0 0 0 0000FFFF 0 0 0\n"
		crio       = "etc/crio/crio.conf"
		crioAtSite = "[crio.image]\npause_image = 'SITE/" + pause + "'\ninsecure_registries = ['SITE']\n"
		hubRule    = "[[registry]]\nprefix = 'docker.io'\nlocation = 'SITE'\ninsecure = true"
		rejectAll  = `{"default": [{"type": "reject"}]}`
	)
	type files = map[string]string
	for name, test := range map[string]struct {
		files files
		want  string
	}{
		"k3s with a mirror": {files{mirrors: hubAtSite}, ""},
		"k3s with none":     {files{options: ""}, "pause-unreachable docker.io/" + pause},
		"k3s with archives": {files{"var/lib/rancher/k3s/agent/images/k3s.tar.zst": ""}, ""},
		"a page before the mirror": {
			files{mirrors: "mirrors:\n  docker.io: {endpoint: ['http://PORTAL', 'http://SITE']}\n"},
			"not-a-registry docker.io/" + pause,
		},
		"a mirror that no image leads to": {
			files{mirrors: hubAtSite + "  quay.io: {endpoint: ['https://SITE']}\n"},
			"plain-http",
		},
		"a default registry before the pause image": {
			files{options: "system-default-registry: SITE\npause-image: quay.io/pause:1"},
			"image-missing SITE/quay.io/pause:1",
		},
		"no default route": {files{mirrors: hubAtSite, "proc/net/route": toServices}, "cluster-network"},
		"no default route, and an address": {
			files{mirrors: hubAtSite, "proc/net/route": toServices, options: "node-ip: 192.0.2.1"},
			"",
		},
		"a policy that rejects": {
			files{crio: crioAtSite, "etc/containers/policy.json": rejectAll},
			"signature-policy SITE/" + pause,
		},
		"a policy that CRI-O does not name": {files{crio: crioAtSite, "etc/crio/policy.json": rejectAll}, ""},
		"a policy that CRI-O names": {
			files{crio: crioAtSite + "signature_policy = '/etc/crio/policy.json'", "etc/crio/policy.json": rejectAll},
			"signature-policy SITE/" + pause,
		},
		"signatures that the mirror is not asked for": {
			files{
				crio:                                   "[crio.image]\npause_image = 'docker.io/" + pause + "'\n",
				"etc/containers/registries.conf":       hubRule,
				"etc/containers/policy.json":           `{"default": [{"type": "sigstoreSigned"}]}`,
				"etc/containers/registries.d/hub.yaml": "docker: {docker.io: {use-sigstore-attachments: true}}",
			},
			"signature-policy docker.io/" + pause,
		},
		"a policy that is none": {files{crio: crioAtSite, "etc/containers/policy.json": "{}"}, "runtime-config"},
	} {
		for path, content := range test.files {
			test.files[path] = hosts.Replace(content)
		}
		report := must(CheckNode(t.Context(), NodeOptions{Root: nodeWith(t, test.files)}))
		if got := summary(report); got != hosts.Replace(test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
