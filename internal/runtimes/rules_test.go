package runtimes

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/mirror/ref"
)

var appImage = ref.Ref{Host: "quay.io", Path: "acme/app", Tag: "1"}

func nodeOf(t *testing.T, release string, files memoryFiles) Node {
	return Node{Root: "/", Files: files, Release: parseVersion(t, release)}
}

// hostsOf returns the hosts of the sources, and then the kinds of the warnings.
func hostsOf(sources []Source, warnings ...Warning) string {
	var words []string
	for _, source := range sources {
		words = append(words, source.Host)
	}
	for _, warning := range warnings {
		words = append(words, string(warning.Kind))
	}
	return strings.Join(words, " ")
}

func TestWhichHostsFileContainerdReads(t *testing.T) {
	const (
		images    = "version = 3\n[plugins.'io.containerd.cri.v1.images']\n"
		oneFolder = images + "registry.config_path = '/etc/containerd/certs.d'\n"
		list      = images + "registry.config_path = '/etc/containerd/certs.d:/etc/docker/certs.d'\n"
		oldTable  = "[plugins.'io.containerd.grpc.v1.cri'.registry]\n"
		version2  = "version = 2\n" + oldTable + "config_path = '/etc/containerd/certs.d'\n"
	)
	for _, test := range []struct{ release, config, folder, want string }{
		{"1.6.16", version2, "_default", "quay.io ignored"},
		{"1.6.17", version2, "_default", "reg.site"},
		{"2.0.5", list, "quay.io", "reg.site"},
		{"2.2.10", list, "quay.io", "quay.io"},
		{"2.2.10", list + "max_concurrent_downloads = 3\n", "quay.io", "quay.io"},
		{"2.2.10", list + "max_concurrent_downloads = 10\n", "quay.io", "reg.site"},
		{"2.2.10", list + "disable_snapshot_annotations = false\n", "quay.io", "reg.site"},
		{"2.2.10", images, "quay.io", "quay.io ignored"},
		{"2.2.10", images + "discard_unpacked_layers = true\n", "quay.io", "reg.site"},
		{"2.1.4", images + "discard_unpacked_layers = true\n", "quay.io", "quay.io ignored"},
		{"2.2.10", oneFolder + oldTable, "quay.io", "reg.site"},
		{"2.3.4", oneFolder + oldTable, "quay.io", "quay.io ignored"},
	} {
		node := nodeOf(t, test.release, memoryFiles{
			"etc/containerd/config.toml":                            test.config,
			"etc/containerd/certs.d/" + test.folder + "/hosts.toml": "server = 'https://reg.site'\n[host]\n",
		})
		config, err := node.Containerd()
		if err != nil {
			t.Fatal(err)
		}
		sources, warnings := node.ContainerdSources(config, appImage)
		if got := hostsOf(sources, warnings...); got != test.want {
			t.Errorf("containerd %s with\n%sgot %q, want %q", test.release, test.config, got, test.want)
		}
	}
}

func TestValuesThatSpoilAHostsFile(t *testing.T) {
	for setting, isSound := range map[string]bool{
		`capabilities = ["Pull", "resolve"]`: true,
		`capabilities = ["fetch"]`:           false,
		`capabilities = ["referrers"]`:       false, // before 2.2
		`capabilities = "pull"`:              false,
		`skip_verify = "true"`:               false,
		`ca = ["a.crt", "b.crt"]`:            true,
		`ca = true`:                          false,
		`client = [["a.cert", "a.key"]]`:     true,
		`client = [["a.cert"]]`:              false,
		`header = {a = ["b"], c = "d"}`:      true,
		`header = {a = 1}`:                   false,
		`dial_timeout = "3s"`:                true,
		`dial_timeout = "3"`:                 false,
		`unknown = 1`:                        true,
	} {
		for _, content := range []string{setting + "\n[host]\n", "[host.'https://reg.site']\n" + setting} {
			node := nodeOf(t, "2.1.4", memoryFiles{"certs.d/quay.io/hosts.toml": content})
			if warnings := node.folderRoute("/certs.d/quay.io").warnings; (len(warnings) == 0) != isSound {
				t.Errorf("%s\ngot %v", content, warnings)
			}
		}
	}
}

func TestValuesThatSpoilARegistriesConf(t *testing.T) {
	const rule = "[[registry]]\nlocation = 'quay.io'\n"
	const mirror = "[[registry.mirror]]\nlocation = 'reg.site'\n"
	for content, want := range map[string]string{
		rule + mirror + "pull-from-mirror = 'all'":                                  "",
		"[[registry]]\nprefix = '*.example.com'\n" + mirror:                         "",
		"[aliases]\nnginx = 'docker.io/library/nginx'\nold = ''":                    "",
		"[[registry]]\nlocation = 'https://quay.io'":                                "no http://",
		"[[registry]]\nprefix = 'quay.io'":                                          "needs a location",
		"[[registry]]\nprefix = '*.example.com/a'":                                  "no port or path",
		rule + "pull-from-mirror = 'all'":                                           "belongs in",
		rule + rule + "insecure = true":                                             "another rule",
		rule + "[[registry.mirror]]":                                                "has no location",
		rule + mirror + "pull-from-mirror = 'tags'":                                 `is "tags"`,
		rule + "mirror-by-digest-only = true\n" + mirror + "pull-from-mirror='all'": "exclude each other",
		"unqualified-search-registries = ['reg.site/k8s']":                          "is not HOST[:PORT]",
		"short-name-mode = 'off'":                                                   "short-name-mode",
		"[aliases]\nnginx = 'docker.io/library/nginx:1'":                            "the alias",
		"[registries.insecure]\nregistries = ['http://reg.site']":                   "no http://",
	} {
		_, err := nodeOf(t, "", memoryFiles{"etc/containers/registries.conf": content}).Registries(nil)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", content, err, want)
		}
	}
}

func TestWhichRuleCRIOFollows(t *testing.T) {
	const (
		system = "etc/containers/registries.conf"
		roots  = "root/.config/containers/registries.conf"
	)
	to := func(host string) string { return "[[registry]]\nprefix = 'quay.io'\nlocation = '" + host + "'\n" }
	for name, test := range map[string]struct {
		files memoryFiles
		want  string
	}{
		"the first in a file":    {memoryFiles{system: to("a.site") + to("b.site")}, "a.site"},
		"a drop-in":              {memoryFiles{system: to("a.site"), system + ".d/1.conf": to("b.site")}, "b.site"},
		"root's own file":        {memoryFiles{system + ".d/1.conf": to("a.site"), roots: ""}, "quay.io"},
		"root's own drop-in":     {memoryFiles{system: to("a.site"), roots + ".d/1.conf": to("b.site")}, "b.site"},
		"blocked":                {memoryFiles{system: to("quay.io") + "blocked = true"}, ""},
		"blocked and redirected": {memoryFiles{system: to("a.site") + "blocked = true"}, "a.site"},
	} {
		node := nodeOf(t, "", test.files)
		registries, err := node.Registries(nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := hostsOf(node.CRIOSources(registries, appImage)); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWhichLoginCRIOUses(t *testing.T) {
	node := nodeOf(t, "", memoryFiles{
		"root/.docker/config.json": `{"auths": {"reg.site": {"auth": "cm9vdDp4"}}}`, // root:x
		"etc/crio/auth.json":       `{"auths": {"reg.site": {"username": "node", "password": "x"}}}`,
	})
	for file, want := range map[string]string{"": "root", "/etc/crio/auth.json": ""} {
		if got := node.CRIOLogin(file, "reg.site/pause").Username; got != want {
			t.Errorf("with the file %q: got %q, want %q", file, got, want)
		}
	}
}

func TestTheClosestScopeOfAPolicyDecides(t *testing.T) {
	policy, err := ParsePolicy(`{"default": [{"type": "reject"}], "transports": {"docker": {
		"*.site": [{"type": "insecureAcceptAnything"}],
		"reg.site:5000/old": [{"type": "reject"}],
		"reg.site:5000/old/app:2": [{"type": "insecureAcceptAnything"}, {"type": "sigstoreSigned"}]}}}`)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]Verdict{
		"quay.io/app:1":             Rejected,
		"reg.site:5000/older/app:1": Accepted,
		"reg.site:5000/old/app:1":   Rejected,
		"reg.site:5000/old/app:2":   NeedsSignature,
	} {
		image, _ := ref.Parse(name)
		if got, scope := policy.Judge(image); got != want {
			t.Errorf("%s: got %d by the scope %q, want %d", name, got, scope, want)
		}
	}
}
