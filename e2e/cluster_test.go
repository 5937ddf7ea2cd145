//go:build e2e

package e2e

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
)

// clusterRuntime is a containerd to make a cluster with.
type clusterRuntime struct {
	name    string // also the folder of its own files in testdata/cluster.txtar
	program string
}

var clusterRuntimes = []clusterRuntime{
	{name: "containerd-1", program: "containerd"},
	{name: "containerd-2", program: "containerd-2/containerd"},
}

// clusterSteps run in order, and each needs what those before it have left.
var clusterSteps = []struct {
	name string
	run  func(*cluster)
}{
	{"with the default config, no pod starts", (*cluster).failOnPause},
	{"bundle on the connected side", (*cluster).bundle},
	{"load, rewrite and config", (*cluster).prepare},
	{"kubeadm init, and a Deployment that answers", (*cluster).install},
	{"an unchanged manifest, by mirror rules and serve", (*cluster).serve},
	{"a rehearsal records an operator's image", (*cluster).rehearse},
	{"the second bundle passes sealed", (*cluster).rehearseSealed},
	{"an image that the site lacks", (*cluster).failOnAbsentImage},
}

// TestOfflineCluster takes one sealed node from the failure that airgap exists to end to a working cluster.
func TestOfflineCluster(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		unavailable(t, "the cluster's images are made for amd64")
	}
	for _, containerd := range clusterRuntimes {
		t.Run(containerd.name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, containerd)
			began := time.Now()
			for _, step := range clusterSteps {
				step.run(c)
				if t.Failed() {
					t.Fatalf("failed: %s", step.name)
				}
				t.Logf("%3.0f s: %s", time.Since(began).Seconds(), step.name)
			}
		})
	}
}

// cluster is a node, and a nameserver whose log shows each of the node's attempts to reach the outside.
type cluster struct {
	*node
	containerd string // the program
	nameserver *daemon
	logSeen    int // how many bytes of the nameserver's log have been looked at
}

func newCluster(t *testing.T, containerd clusterRuntime) *cluster {
	w := newWorkspace(t)
	archive, err := txtar.ParseFile("testdata/cluster.txtar")
	w.check(err)
	variables := strings.NewReplacer("$WORK", w.dir, "$VERSION", w.kubeadmVersion("kubeadm"))
	for _, file := range archive.Files {
		name := strings.TrimPrefix(file.Name, containerd.name+"/")
		w.write(name, variables.Replace(string(file.Data)))
	}

	c := &cluster{node: w.startNode(containerd.program), containerd: containerd.program}
	c.nameserver = c.start("coredns", "-conf", "Corefile")
	c.run("install", "-D", "config.toml", "/etc/containerd/config.toml")
	c.run("install", "-D", "10-site.conflist", "/etc/cni/net.d/10-site.conflist")
	return c
}

func (c *cluster) failOnPause() {
	containerd := c.startContainerd()
	kubelet := c.start("kubelet", "--config", "lone-kubelet.yaml",
		"--root-dir", "/var/lib/lone-kubelet", "--cert-dir", "/var/lib/lone-kubelet/pki")
	waitFor(c.t, time.Minute, "the pause pull to fail", func() bool {
		return strings.Contains(c.read(kubelet.log), "Error syncing pod")
	})
	kubelet.stop()
	containerd.stop()
	names := c.takeLookups()
	if !slices.Contains(names, "registry.k8s.io.") {
		c.t.Errorf("the leak detector missed the pause pull: %v", names)
	}

	// doctor reads the real failure.
	pause := strings.TrimSpace(c.try("airgap", "doctor", "--images", kubelet.log).stdout)
	wantContains(c.t, pause, "registry.k8s.io/pause:")
	diagnosis := c.try("airgap", "doctor", kubelet.log).stdout
	wantContains(c.t, diagnosis, "pause-unreachable: "+pause)

	// check would have foretold it, image and all.
	problems := c.try("airgap", "check", "--node").stdout
	wantContains(c.t, problems, "pause-unreachable: "+pause, "no route covers the service range")
}

var releaseNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

// bundle makes site.tar for the install, and the others for later. It is the one step that runs off the node.
func (c *cluster) bundle() {
	w := c.workspace
	release := releaseNumber.FindString(w.run(c.containerd, "--version"))
	inputs := []string{"kubeadm.yaml", "config.toml", "web.yaml", "--runtime", "containerd@" + release}
	internet := w.startRegistry(registryOptions{})
	w.publish(internet, w.scan(followedBy(inputs, "shop.yaml", "--image", operandImage)...))

	w.bundleFrom(internet.host, followedBy(inputs, "-o", "site.tar")...)
	w.bundleFrom(internet.host, "shop.yaml", "-o", "shop.tar")
	w.bundleFrom(internet.host, "--image", operandImage, "-o", "internet.tar")
	w.run("airgap", followedBy([]string{"check", "--bundle", "site.tar"}, inputs...)...)
	internet.stop()
}

func (c *cluster) prepare() {
	site := c.startSiteRegistry()
	target := site.host + "/k8s"
	// The operator's old-style mirror would stop the CRI plugin if config left it beside config_path.
	c.run("sh", "-c", "cat old-mirror.toml >>/etc/containerd/config.toml")

	c.run("airgap", "load", "site.tar", "--registry", target, "--ca-file", site.caFile, "--authfile", site.authFile)
	c.run("airgap", "rewrite", "kubeadm.yaml", "web.yaml", "--registry", target, "--bundle", "site.tar", "--in-place")
	advice := c.run("airgap", "config", "containerd", "--registry", target, "--bundle", "site.tar", "--root", "/",
		"--ca-file", site.caFile, "--pull-authfile", site.authFile)
	wantContains(c.t, advice, "containerd needs a restart")
	// This is the route for the service range, which check has asked for.
	c.run("ip", "route", "add", "10.96.0.0/12", "dev", "site0")

	c.run("airgap", "check", "--node", "web.yaml", "--registry", target, "--bundle", "site.tar")
	c.run("airgap", "check", "--deep", "--registry", target, "--bundle", "site.tar",
		"--ca-file", site.caFile, "--authfile", site.authFile)
}

func (c *cluster) install() {
	c.takeLookups() // only those from here on count
	c.startContainerd()
	c.start("bash", "run-kubelet")
	c.run("kubeadm", "init", "--config", "kubeadm.yaml", "--skip-token-print", "--ignore-preflight-errors", "Swap")

	c.run("kubectl", "apply", "-f", "web.yaml")
	page := c.retry(2*time.Minute, "timeout", "10", "kubectl", "exec", "deploy/web", "--",
		"/bin/busybox", "wget", "-qO-", "http://web.default.svc.cluster.local:8080/")
	wantContains(c.t, page, homePage)
	c.wantNoLookups()
}

func (c *cluster) serve() {
	const port = "5444"
	files := c.makeCertificates()
	c.start("airgap", "serve", "shop.tar", "--listen", ":"+port,
		"--tls-cert", files.certificate, "--tls-key", files.key)
	c.waitForPort(port)
	advice := c.run("airgap", "config", "containerd", "--registry", siteName+":"+port, "--bundle", "shop.tar",
		"--root", "/", "--ca-file", files.ca)
	wantContains(c.t, advice, "at its next pull")

	c.run("kubectl", "apply", "-f", "shop.yaml")
	page := c.retry(time.Minute, "kubectl", "exec", "shop", "--",
		"/bin/busybox", "wget", "-qO-", "http://127.0.0.1:8080/")
	wantContains(c.t, page, homePage)
	c.wantNoLookups()
}

// With no fallback, an image that the site lacks is reported as missing, and not as a failure of DNS.
func (c *cluster) failOnAbsentImage() {
	c.run("kubectl", "run", "absent", "--image", "quay.io/acme/absent:1")
	c.retry(time.Minute, "sh", "-c",
		"kubectl describe pod absent >describe.txt && cat describe.txt && grep -q 'Failed to pull' describe.txt")
	diagnosis := c.try("airgap", "doctor", "describe.txt").stdout
	wantContains(c.t, diagnosis, "image-missing: quay.io/acme/absent:1")
	c.wantNoLookups()
}

func (c *cluster) startContainerd() *daemon {
	containerd := c.start(c.containerd)
	c.retry(30*time.Second, "ctr", "version")
	return containerd
}

// startSiteRegistry starts a registry on the node, with TLS and a login.
func (c *cluster) startSiteRegistry() *registry {
	const port = "5443"
	site := &registry{host: siteName + ":" + port}
	config := c.configureRegistry(site, ":"+port, registryOptions{tls: true, login: true})
	site.daemon = c.start("docker-registry", "serve", config)
	c.waitForPort(port)
	return site
}

// addressQuery matches a name in CoreDNS's log.
var addressQuery = regexp.MustCompile(`"(?:A|AAAA) IN (\S+)`)

// takeLookups returns the names that the node has asked the site's nameserver for since the last call.
func (c *cluster) takeLookups() []string {
	log := c.read(c.nameserver.log)
	names := captures(addressQuery, log[c.logSeen:])
	c.logSeen = len(log)
	return sortedSet(names)
}

func (c *cluster) wantNoLookups() {
	c.t.Helper()
	names := c.takeLookups()
	if len(names) > 0 {
		c.t.Errorf("outside names were looked up: %v", names)
	}
}
