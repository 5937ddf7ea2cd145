//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// staging is what a page takes for granted.
type staging struct {
	examples []string // folders of examples/ to start from
	before   string   // commands
	replace  []string // pairs of what the page says and what stands in for it here
}

const (
	firstTrip = "airgap bundle kubeadm.yaml crio.conf manifests/ -o site.tar\n"
	loaded    = firstTrip + "airgap load site.tar --registry reg.site:5000/k8s\n"
	someRPMs  = "mkdir rpms; echo rpm >rpms/a.rpm\n"
	onNode    = `systemctl() { :; }
mkdir crio; cp crio.conf crio/
echo 'version = 2' >config.toml
`
	failedKubelet = `journalctl() { cat kubelet.log; }
echo 'failed to get sandbox image "k8s.gcr.io/pause:3.2": dial tcp: lookup k8s.gcr.io: no such host' >kubelet.log
`
	// serveUntilChecked ends the command that starts the server.
	serveUntilChecked = `tls &
until [ -s tls/ca.crt ] && airgap check --registry 127.0.0.1:5000/k8s --bundle update.tar --ca-file tls/ca.crt; do
  kill -0 $!
  sleep 0.2
done
kill $!
`
	// inKind stands in for a cluster in which an operator pulls an image.
	inKind = `kind() { :; }
docker() { echo default via 127.0.0.1; }
kubectl() {
  until command airgap check --image ghcr.io/acme/database:16 --registry 127.0.0.1:5050; do kill -0 $!; done
}
`
	// publishShop moves the example's chart to the repository on charts.example, and the rest to a checkout.
	// The second address in the sed line is replaced, as those in a page are.
	publishShop = `helm package shop -d served/stable
helm repo index served/stable
mkdir checkout
mv apps clusters checkout
cd checkout
sed -i 's,https://charts\.example,https://charts.example,' apps/shop.yaml
`
	// dockerSave stands in for a Docker that has built an image.
	dockerSave = `docker() {
  airgap bundle --image "$2" --platform linux/amd64 -o built.tar >&2
  airgap extract built.tar --docker-archive saved.tar >&2
  cat saved.tar
}
`
	// publishPlatformCharts makes the charts of a platform out of the example's, and moves the rest to a folder.
	publishPlatformCharts = `for chart in ingress@1.0.0 ingress@1.1.0 certificates@1.0.0 monitoring@1.0.0; do
  sed -i "s/^name:.*/name: ${chart%@*}/" shop/Chart.yaml
  helm package shop --version "${chart#*@}" -d served/stable
done
helm repo index served/stable
mkdir platform
mv airgap.yaml kubeadm.yaml config.toml manifests values platform
cd platform
`
	// signedByAcme makes three pairs of keys, and signs and attests the images of the first trip.
	signedByAcme = `export COSIGN_PASSWORD= SYFT_CHECK_FOR_APP_UPDATE=false
cosign generate-key-pair --output-key-prefix acme
for signer in sender officer; do
  openssl genpkey -algorithm rsa -out $signer.pem
  openssl pkey -in $signer.pem -pubout -out $signer.pub
done
printf 'quay.io/acme/%s\n' api:1.9 web:2 >images.txt
printf 'quay.io/acme/%s\n' api:1.10 web:2 debug:1 >next.txt
offline="--key acme.key --yes --use-signing-config=false --tlog-upload=false"
for image in $(cat images.txt); do
  cosign sign $offline $internet/$image
  cosign attest $offline --type spdxjson --predicate <(echo '{}') $internet/$image
done
trap 'test -s sboms/quay.io_acme_api_1.9.json -a -s papers/attestations/quay.io/acme/web/2/spdx-*.json' EXIT
`
	twoTripsLoaded = `kubectl() {
  echo '{apiVersion: v1, kind: Pod, spec: {containers: [{image: "reg.site:5000/k8s/quay.io/acme/web:1"}]}}'
}
airgap bundle --image quay.io/acme/api:1.9 --image quay.io/acme/web:1 --platform linux/amd64 -o old.tar
airgap bundle --image quay.io/acme/api:1.10 --platform linux/arm64 -o new.tar
airgap load old.tar new.tar --registry reg.site:5000/k8s
`
	fromInternet       = `--source-mirror "*=$internet"`
	loadAndWriteValues = `airgap load site.tar --registry reg.site:5000/k8s
airgap rewrite shop --registry reg.site:5000/k8s >moved.yaml
`
	// download is what every URL on downloads.example gives.
	download = "the stand-in for a download\n"
)

var (
	downloadHash = fmt.Sprintf("%x", sha256.Sum256([]byte(download)))
	siteExample  = []string{"site"}
	nodeRoot     = []string{"--root /\n", "--root node\n", "check --node", "check --node --root node"}
)

var pages = map[string]staging{
	"README.md":              {examples: siteExample},
	"docs/finding-images.md": {examples: siteExample},
	"docs/rewriting.md":      {examples: siteExample, before: firstTrip},
	"docs/helm.md":           {examples: []string{"helm", "kustomize"}},
	"docs/kubeadm-crio.md":   {examples: siteExample, before: onNode, replace: nodeRoot},
	"docs/containerd.md":     {examples: siteExample, before: onNode, replace: nodeRoot},
	"docs/check.md":          {examples: siteExample, before: loaded + failedKubelet},
	"docs/many-nodes.md":     {examples: siteExample, before: firstTrip},
	"docs/gaps.md":           {examples: siteExample},
	"docs/operators.md":      {},
	"docs/platforms.md":      {examples: siteExample},
	"docs/gitops.md": {
		examples: []string{"helm", "gitops"},
		before:   publishShop,
		replace:  []string{"scan helmfile", "scan ../helmfile"},
	},
	"docs/k3s-rke2.md":       {},
	"docs/talos.md":          {},
	"docs/kubespray.md":      {},
	"docs/scripts.md":        {},
	"docs/other-tools.md":    {},
	"docs/internet.md":       {},
	"docs/admission.md":      {examples: siteExample, before: firstTrip + "kubectl() { :; }\n"},
	"docs/whole-platform.md": {examples: []string{"helm", "platform"}, before: publishPlatformCharts},
	"docs/serve.md": {
		examples: siteExample,
		before:   firstTrip + "airgap bundle --image alpine:3 --since site.tar -o update.tar\n",
		replace: []string{
			"/var/lib/airgap/tls\n", serveUntilChecked,
			"airgap serve", "command airgap serve",
		},
	},
	"docs/archives.md": {
		examples: siteExample,
		before:   dockerSave,
		replace:  []string{"/var/lib/rancher", "node"},
	},
	"docs/rehearsal.md": {
		examples: siteExample,
		before:   firstTrip + inKind,
		replace: []string{
			"airgap serve", "command airgap serve",
			"'ghcr.io/*' &", "'ghcr.io/*' " + fromInternet + " &",
		},
	},
	// The page offers two openssl lines, of which the key decides one.
	"docs/signing.md": {examples: siteExample, replace: []string{"openssl dgst", "# openssl dgst"}},
	"docs/updates.md": {
		examples: []string{"site", "helm"},
		before:   loaded + someRPMs + "cp -r shop web-chart\n",
		replace: []string{
			"/media/stick/site.tar", "site.tar; rm -f site.tar",
			"sha256:HEX", "sha256:" + downloadHash,
			"airgap bundle manifests/ web-chart/", "rm site.tar.*; airgap bundle manifests/ web-chart/",
			"airgap extract", loadAndWriteValues + "airgap extract",
			"helm install", "helm template",
			"charts/web --version 1.2.3", "charts/shop --version 1.0.0",
		},
	},
	"docs/approval.md": {before: signedByAcme},
	"docs/prune.md":    {before: twoTripsLoaded},
	"docs/airgap-yaml.md": {
		examples: siteExample,
		before:   someRPMs,
		replace:  []string{"0f343b0931126a20f133d67c2b018a3b1f8d3b8d0e1b6f5f0a4e6a7c9d2e4b61", downloadHash},
	},
}

// runElsewhere names what runs the commands of the other pages.
var runElsewhere = map[string]string{
	"docs/openshift.md": "TestOpenShiftPages",
	"docs/okd-3.11.md":  "TestOpenShiftPages",
	"docs/oc-mirror.md": "TestOpenShiftPages",
	"docs/catalogs.md":  "TestOpenShiftPages",
	"docs/ansible.md":   "TestAnsible",
	"docs/install.md":   ".ci/installs",
	"docs/commands.md":  "nothing, since its examples are fragments",
}

// TestPages runs the commands in the manual, page by page and in order, and checks the output that it shows.
func TestPages(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(checkout, "docs", "*.md"))
	for _, path := range append(paths, filepath.Join(checkout, "README.md")) {
		page, _ := filepath.Rel(checkout, path)
		t.Run(page, func(t *testing.T) {
			w := newWorkspace(t)
			stage, staged := pages[page]
			if !staged {
				if strings.Contains(w.read(path), "```sh") && runElsewhere[page] == "" {
					t.Error("no test runs this page's commands")
				}
				return
			}
			for _, example := range stage.examples {
				w.copyExample(example)
			}
			w.runPage(page, w.startInternet(), w.startRegistry(registryOptions{tls: true}), stage)
		})
	}
}
