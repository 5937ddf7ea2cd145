package nodeconf

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/hint"
	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/internal/version"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

var (
	appImage   = ref.Ref{Host: "quay.io", Path: "acme/app", Tag: "1"}
	pauseImage = ref.Ref{Host: "registry.k8s.io", Path: "pause", Tag: "3.10"}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newSite returns reg.site/k8s, with a bundle of appImage and the given pause images.
func newSite(t *testing.T, layout ref.Layout, pauses ...ref.Ref) Site {
	t.Helper()
	mapping, err := ref.NewMapping("reg.site/k8s", layout)
	must(t, err)
	bundle := &record.Record{Images: []record.Image{{Need: record.Need{Ref: appImage}}}}
	for _, pause := range pauses {
		need := record.Need{Ref: pause, Roles: []record.Role{{Kind: record.RolePause, Runtime: "kubeadm"}}}
		bundle.Images = append(bundle.Images, record.Image{Need: need})
	}
	return Site{Mapping: mapping, Bundles: record.Set{bundle}}
}

// newNode returns a node that has the given files.
func newNode(t *testing.T, files map[string]string) runtimes.Node {
	t.Helper()
	node := runtimes.NewNode(t.TempDir())
	for name, content := range files {
		writeFile(t, node.Path(name), content)
	}
	return node
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

func configure(t *testing.T, runtime string, node runtimes.Node, site Site) *Plan {
	t.Helper()
	plan, err := New(runtime, node, site)
	must(t, err)
	for _, file := range plan.Files {
		writeFile(t, file.Path, file.Text)
	}
	return plan
}

// pullsOf returns the repositories that a runtime asks for appImage, as HOST/PATH.
func pullsOf(t *testing.T, runtime string, node runtimes.Node) []string {
	t.Helper()
	var sources []runtimes.Source
	switch runtime {
	case runtimes.CRIO:
		rules, err := node.Registries(nil)
		must(t, err)
		sources = node.CRIOSources(rules, appImage)
	case runtimes.Containerd:
		config, err := node.Containerd()
		must(t, err)
		sources, _ = node.ContainerdSources(config, appImage)
	default:
		config, err := node.Rancher(runtime)
		must(t, err)
		sources = node.RancherSources(config, appImage)
	}
	var pulls []string
	for _, source := range sources {
		pulls = append(pulls, source.Host+"/"+source.Repository())
	}
	return pulls
}

func TestPullsGoToTheSiteAndThenToLocalMirrors(t *testing.T) {
	const site = "reg.site/k8s/quay.io/acme/app"
	const cache = "cache.site/acme/app"
	for name, test := range map[string]struct {
		runtime string
		files   map[string]string
		want    []string
	}{
		"empty CRI-O":      {runtime: runtimes.CRIO, want: []string{site}},
		"empty containerd": {runtime: runtimes.Containerd, want: []string{site, site}},
		"empty k3s":        {runtime: runtimes.K3s, want: []string{site}},
		"CRI-O with mirrors": {
			runtime: runtimes.CRIO,
			files: map[string]string{
				runtimes.RegistriesFile: "[[registry]]\nlocation = 'quay.io'\n" +
					"mirror = [{location = 'mirror.gcr.io'}, {location = 'cache.site'}]",
			},
			want: []string{site, cache, site},
		},
		"containerd with legacy mirrors": {
			runtime: runtimes.Containerd,
			files: map[string]string{
				"/etc/containerd/config.toml": "version = 2\n" +
					"[plugins.'io.containerd.grpc.v1.cri'.registry.mirrors.'quay.io']\n" +
					"endpoint = ['https://mirror.gcr.io', 'https://cache.site']",
			},
			want: []string{site, cache, site},
		},
		"containerd with a mirror of every registry": {
			runtime: runtimes.Containerd,
			files: map[string]string{
				"/etc/containerd/certs.d/_default/hosts.toml": "[host.'https://cache.site']\n" +
					"[host.'https://mirror.gcr.io']",
			},
			want: []string{site, cache, site},
		},
		"k3s with a mirror of every registry": {
			runtime: runtimes.K3s,
			files: map[string]string{
				"/etc/rancher/k3s/registries.yaml": "mirrors:\n  '*':\n" +
					"    endpoint: [https://mirror.gcr.io, https://cache.site, https://reg.site]\n",
			},
			want: []string{site, cache, "reg.site/acme/app"},
		},
		"RKE2 with mirrors": {
			runtime: runtimes.RKE2,
			files: map[string]string{
				"/etc/rancher/rke2/registries.yaml": "mirrors:\n  quay.io:\n" +
					"    endpoint: [https://mirror.gcr.io, https://cache.site]\n",
			},
			want: []string{site, cache},
		},
	} {
		t.Run(name, func(t *testing.T) {
			node := newNode(t, test.files)
			first := configure(t, test.runtime, node, newSite(t, ref.LayoutHost, pauseImage))
			if got := pullsOf(t, test.runtime, node); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if got := first.Pause.String(); got != "reg.site/k8s/registry.k8s.io/pause:3.10" {
				t.Errorf("the pause image is %s", got)
			}

			second, err := New(test.runtime, node, newSite(t, ref.LayoutHost, pauseImage))
			must(t, err)
			for _, file := range second.Files {
				if onDisk, _ := os.ReadFile(file.Path); string(onDisk) != file.Text {
					t.Errorf("a second run changes %s to:\n%s", file.Path, file.Text)
				}
			}
		})
	}
}

func TestOnlyContainerdCannotRenameRepositories(t *testing.T) {
	site := newSite(t, ref.LayoutFlat, pauseImage)
	target, err := site.Mapping.Target(appImage)
	must(t, err)
	for _, runtime := range []string{runtimes.CRIO, runtimes.K3s} {
		node := newNode(t, nil)
		configure(t, runtime, node, site)
		if got := pullsOf(t, runtime, node); !slices.Equal(got, []string{target.Repository()}) {
			t.Errorf("%s pulls %q, want %s", runtime, got, target.Repository())
		}
	}
	_, err = New(runtimes.Containerd, newNode(t, nil), site)
	if !strings.Contains(hint.Text(err), "containerd cannot pull quay.io/acme/app from "+target.Repository()) {
		t.Errorf("got %v", err)
	}
}

func TestFilesWithALoginAreSecret(t *testing.T) {
	site := newSite(t, ref.LayoutHost, pauseImage)
	site.Login = runtimes.Login{Username: "puller", Password: "secret"}
	for runtime, want := range map[string]string{
		runtimes.CRIO:       "airgap-auth.json",
		runtimes.Containerd: "config.toml",
		runtimes.K3s:        "registries.yaml",
	} {
		var secret []string
		for _, file := range configure(t, runtime, newNode(t, nil), site).Files {
			if file.Secret {
				secret = append(secret, filepath.Base(file.Path))
			}
		}
		if !slices.Equal(secret, []string{want}) {
			t.Errorf("%s: the secret files are %q, want %s", runtime, secret, want)
		}
	}
}

func TestTheNodesOwnPauseImageBreaksATie(t *testing.T) {
	older := ref.Ref{Host: "registry.k8s.io", Path: "pause", Tag: "3.9"}
	site := newSite(t, ref.LayoutHost, older, pauseImage)

	_, err := New(runtimes.CRIO, newNode(t, nil), site)
	if got := hint.Fix(err); got != "choose one with --pause-image" {
		t.Errorf("with nothing to go by, got %v", err)
	}
	node := newNode(t, map[string]string{runtimes.CRIOFile: "crio.image.pause_image = 'registry.k8s.io/pause:3.9'"})
	if got := configure(t, runtimes.CRIO, node, site).Pause.Tag; got != "3.9" {
		t.Errorf("got pause:%s, want the node's own", got)
	}
}

func TestLastDropInName(t *testing.T) {
	for names, want := range map[string]string{
		"":                         "99-airgap.conf",
		"10-a.conf":                "99-airgap.conf",
		"10-a.conf 99-z.conf":      "zz-airgap.conf",
		"99-z.conf zz-airgap.conf": "zz-airgap.conf",
		"zzzzz.conf":               "zzzzz.conf-airgap.conf",
	} {
		if got := lastDropInName(strings.Fields(names), dropInSuffix); got != want {
			t.Errorf("after %q: got %s, want %s", names, got, want)
		}
	}
}

func TestLeftoverTablesSuitEveryContainerd(t *testing.T) {
	node := newNode(t, map[string]string{"/etc/containerd/config.toml": `version = 3
[plugins.'io.containerd.grpc.v1.cri']
sandbox_image = 'registry.k8s.io/pause:3.9'
[plugins.'io.containerd.grpc.v1.cri'.registry.mirrors.'quay.io']
endpoint = ['https://cache.site']
`})
	configure(t, runtimes.Containerd, node, newSite(t, ref.LayoutHost, pauseImage))
	for _, release := range []version.Version{nil, {2, 2, 7}, {2, 3, 4}} {
		node.Release = release
		config, err := node.Containerd()
		must(t, err)
		if config.Pause.Value != "reg.site/k8s/registry.k8s.io/pause:3.10" || len(config.Warnings) > 0 {
			t.Errorf("containerd %s: got the pause image %s, and %v", release, config.Pause.Value, config.Warnings)
		}
		if pulls := pullsOf(t, runtimes.Containerd, node); pulls[0] != "reg.site/k8s/quay.io/acme/app" {
			t.Errorf("containerd %s: got %v", release, pulls)
		}
	}
}

func TestRulesGoWhereCRIOReadsThem(t *testing.T) {
	node := newNode(t, map[string]string{"/root/.config/containers/registries.conf": ""})
	configure(t, runtimes.CRIO, node, newSite(t, ref.LayoutHost, pauseImage))
	if pulls := pullsOf(t, runtimes.CRIO, node); pulls[0] != "reg.site/k8s/quay.io/acme/app" {
		t.Errorf("got %v", pulls)
	}
}

func TestNoRuleGoesIntoAFileThatContainerdDiscards(t *testing.T) {
	node := newNode(t, map[string]string{
		"/etc/containerd/certs.d/quay.io/hosts.toml": "[host.'https://cache.site']\ncapabilities = ['fetch']\n",
	})
	_, err := New(runtimes.Containerd, node, newSite(t, ref.LayoutHost, pauseImage))
	if !strings.Contains(hint.Text(err), `knows no capability "fetch"`) {
		t.Errorf("got %v", err)
	}
}

func TestLocalBuildsLeaveARegistryOnLocalhostAlone(t *testing.T) {
	site := newSite(t, ref.LayoutHost, ref.Ref{Host: "localhost", Path: "pause", Tag: "1"})
	node := newNode(t, nil)
	configure(t, runtimes.CRIO, node, site)
	rules, err := node.Registries(nil)
	must(t, err)
	for name, want := range map[string]bool{"localhost/pause:1": true, "localhost:5000/pause:1": false} {
		if _, _, matched := rules.Match(name); matched != want {
			t.Errorf("%s has a rule: %t", name, matched)
		}
	}
}
