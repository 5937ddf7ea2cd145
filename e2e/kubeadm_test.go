//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

// clusterConfiguration takes the version of kubeadm's API, and that of Kubernetes.
const clusterConfiguration = `apiVersion: kubeadm.k8s.io/%s
kind: ClusterConfiguration
kubernetesVersion: %s
`

// kubeadmSettings change the list of images, and every version of the API has them.
var kubeadmSettings = map[string]string{
	"default":        "",
	"own repository": "imageRepository: images.example.com/k8s\n",
	"old registry":   "imageRepository: k8s.gcr.io\n",
	"external etcd":  "etcd: {external: {endpoints: ['http://etcd.example.com:2379']}}\n",
	"overrides": `dns: {imageRepository: dns.example.com/a, imageTag: v9}
etcd:
  local:
    imageRepository: quay.io/coreos
    imageTag: v3.5.1
`,
}

// kubeadmAPIs has a kubeadm that reads each version of the API, and settings that are special to that version.
var kubeadmAPIs = []struct{ version, kubeadm, special string }{
	{version: "v1beta1", kubeadm: "kubeadm-1.18/kubeadm", special: "useHyperKubeImage: true\n"},
	{version: "v1beta2", kubeadm: "kubeadm-1.18/kubeadm", special: "dns: {type: kube-dns}\n"},
	{version: "v1beta3", kubeadm: "kubeadm-1.30/kubeadm", special: "dns: {disabled: true}\n"},
	{version: "v1beta4", kubeadm: "kubeadm", special: "dns: {disabled: true}\nproxy: {disabled: true}\n"},
}

// TestKubeadmAgrees compares scan with 'kubeadm config images list', before and after a rewrite.
func TestKubeadmAgrees(t *testing.T) {
	for _, api := range kubeadmAPIs {
		version := newWorkspace(t).kubeadmVersion(api.kubeadm)
		header := fmt.Sprintf(clusterConfiguration, api.version, version)
		cases := maps.Clone(kubeadmSettings)
		cases["special"] = api.special
		for name, settings := range cases {
			t.Run(version+"/"+api.version+"/"+name, func(t *testing.T) {
				compareWithKubeadm(t, api.kubeadm, header+settings)
			})
		}
	}
}

func compareWithKubeadm(t *testing.T, kubeadm, config string) {
	w := newWorkspace(t)
	w.write("kubeadm.yaml", config)
	listImages := []string{"config", "images", "list", "--config", "kubeadm.yaml"}
	before := imageList(w.run(kubeadm, listImages...))
	wantImages(t, "scan", before, w.run("airgap", "scan", "kubeadm.yaml"))

	w.run("airgap", "rewrite", "kubeadm.yaml", "--registry", mirrorName, "--in-place")
	wantImages(t, "kubeadm after the rewrite", underMirror(before), w.run(kubeadm, listImages...))
	sources := w.run("airgap", "scan", "kubeadm.yaml", "--registry", mirrorName)
	wantImages(t, "sources after the rewrite", before, sources)
}

// TestOwnKubeadm takes the tags from a binary: for a label, and for a version that is not the binary's own.
func TestOwnKubeadm(t *testing.T) {
	w := newWorkspace(t)
	kubeadm := tool(t, "kubeadm")
	w.write("kubeadm.yaml", fmt.Sprintf(clusterConfiguration, "v1beta4", "stable-1"))
	cases := []struct {
		inputs  []string
		version string
	}{
		{inputs: []string{"kubeadm.yaml"}, version: w.kubeadmVersion(kubeadm)},
		{inputs: []string{"--kubernetes", "1.33.0"}, version: "v1.33.0"},
		{inputs: []string{"--kubernetes", "1.99.0"}, version: "v1.99.0"},
	}
	scan := []string{"scan", "--kubeadm", kubeadm}
	for _, test := range cases {
		want := imageList(w.run(kubeadm, "config", "images", "list", "--kubernetes-version", test.version))
		got := w.run("airgap", followedBy(scan, test.inputs...)...)
		wantImages(t, test.version, want, got)
	}
}

// kubeadmVersion returns a kubeadm's own version, such as v1.34.1.
func (w *workspace) kubeadmVersion(kubeadm string) string {
	w.t.Helper()
	return strings.TrimSpace(w.run(kubeadm, "version", "-o", "short"))
}
