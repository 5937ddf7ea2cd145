//go:build e2e

package e2e

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

const unrewrittenPod = `apiVersion: v1
kind: Pod
metadata: {name: NAME}
spec:
  initContainers: [{name: init, image: "busybox:1.37"}]
  containers:
    - {name: app, image: "quay.io/acme/app:v1"}
    - {name: own, image: "other.site/team/app:v1"}
  volumes:
    - {name: scratch, emptyDir: {}}
    - {name: model, image: {reference: "quay.io/acme/model:v1"}}
`

// TestAdmissionPolicy has a real API server move the images of new pods, and leave those of an old one alone.
func TestAdmissionPolicy(t *testing.T) {
	w := newWorkspace(t)
	upstream := w.startUpstream(registrytest.Options{})
	w.seed(upstream, "docker.io/library/busybox:1.37", registrytest.Image{})
	w.seed(upstream, "quay.io/acme/app:v1", registrytest.Image{})
	w.bundleFrom(upstream.Host, "--image", "busybox:1.37", "--image", "quay.io/acme/app:v1", "-o", "site.tar")
	w.write("policy.yaml", w.run("airgap", "config", "admission",
		"--registry", "reg.site/k8s", "--bundle", "site.tar", "--kubernetes", "1.34"))
	w.write("old.yaml", strings.Replace(unrewrittenPod, "NAME", "old", 1))
	w.write("new.yaml", strings.Replace(unrewrittenPod, "NAME", "new", 1))

	w.startAPIServer("--feature-gates=MutatingAdmissionPolicy=true,ImageVolume=true",
		"--runtime-config=admissionregistration.k8s.io/v1beta1=true")
	w.run("kubectl", "create", "-f", "old.yaml")
	w.run("kubectl", "apply", "-f", "policy.yaml")
	const images = "-o=jsonpath={.spec.initContainers[*].image} {.spec.containers[*].image} {..reference}"
	waitFor(t, time.Minute, "the policy to apply", func() bool {
		return strings.Contains(w.run("kubectl", "create", "-f", "new.yaml", "--dry-run=server", images), "reg.site")
	})
	wantContains(t, w.run("kubectl", "create", "-f", "new.yaml", images),
		"reg.site/k8s/docker.io/library/busybox:1.37 reg.site/k8s/quay.io/acme/app:v1 other.site/team/app:v1 "+
			"reg.site/k8s/quay.io/acme/model:v1")

	w.run("kubectl", "label", "pod", "old", "touched=yes")
	w.run("kubectl", "debug", "old", "--image", "alpine:3", "--profile", "general")
	wantContains(t, w.run("kubectl", "get", "pod", "old", images+" {.spec.ephemeralContainers[*].image}"),
		"busybox:1.37 quay.io/acme/app:v1 other.site/team/app:v1 quay.io/acme/model:v1 "+
			"reg.site/k8s/docker.io/library/alpine:3")
}

// startAPIServer starts one with no controllers and no nodes, and points kubectl at it.
func (w *workspace) startAPIServer(flags ...string) {
	w.t.Helper()
	etcd := "http://" + freeAddress(w.t)
	w.start("etcd", "--data-dir", w.t.TempDir(), "--unsafe-no-fsync", "--listen-peer-urls", "http://"+freeAddress(w.t),
		"--listen-client-urls", etcd, "--advertise-client-urls", etcd)
	address := freeAddress(w.t)
	_, port, _ := net.SplitHostPort(address)
	w.run("openssl", "genrsa", "-out", "accounts.key", "2048")
	w.start("kube-apiserver", followedBy(flags,
		"--etcd-servers="+etcd,
		"--secure-port="+port,
		"--advertise-address=10.0.0.1",
		"--cert-dir="+w.t.TempDir(),
		"--token-auth-file="+w.write("tokens", "secret,admin,1,system:masters\n"),
		"--service-account-issuer=test",
		"--service-account-key-file=accounts.key",
		"--service-account-signing-key-file=accounts.key",
		"--disable-admission-plugins=ServiceAccount",
	)...)
	w.run("kubectl", "config", "set-cluster", "test", "--server=https://"+address, "--insecure-skip-tls-verify")
	w.run("kubectl", "config", "set-credentials", "admin", "--token=secret")
	w.run("kubectl", "config", "set-context", "test", "--cluster=test", "--user=admin")
	w.run("kubectl", "config", "use-context", "test")
	waitFor(w.t, 2*time.Minute, "the API server", func() bool {
		return w.try("kubectl", "get", "namespace", "default").code == 0
	})
}
