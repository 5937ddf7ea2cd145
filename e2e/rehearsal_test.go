//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"time"
)

const (
	// operandImage is what the operator of testdata/cluster.txtar starts.
	operandImage = "ghcr.io/acme/web:16"
	// mirrorPort is that of default-hosts.toml.
	mirrorPort = "5445"
	// internetPort has a server that stands in for the internet, which the sealed node cannot reach.
	internetPort = "5446"
)

// rehearse makes serve the node's mirror for every registry, and bundles what it records.
func (c *cluster) rehearse() {
	const fromInternet = "--source-mirror=*=127.0.0.1:" + internetPort
	internet := c.start("airgap", "serve", "internet.tar", "--listen", internetPort)
	defer internet.stop()
	c.waitForPort(internetPort)
	mirror := c.startMirror("site.tar", "--record", "missed.txt", "--pull-through", "ghcr.io/*", fromInternet)
	defer mirror.stop()
	c.run("install", "-D", "default-hosts.toml", "/etc/containerd/certs.d/_default/hosts.toml")

	c.start("bash", "operator")
	c.run("kubectl", "apply", "-f", "database.yaml")
	c.wantDatabase()
	if missed := c.scan("missed.txt"); !slices.Equal(missed, []string{operandImage}) {
		c.t.Errorf("the record has %v", missed)
	}
	c.run("airgap", "bundle", "missed.txt", "--since", "site.tar", "-o", "more.tar", fromInternet)
}

// rehearseSealed has the operator start its pod again, with nothing behind the bundles.
func (c *cluster) rehearseSealed() {
	mirror := c.startMirror("site.tar", "more.tar", "--record", "missed-again.txt")
	defer mirror.stop()
	c.run("kubectl", "delete", "pod", "database", "--force")
	// Until the new pod has pulled, the old container may still answer under its name.
	waitFor(c.t, time.Minute, "the new pod's pull", func() bool {
		return strings.Contains(c.read(mirror.log), "/v2/acme/web/manifests/16?ns=ghcr.io 200")
	})
	c.wantDatabase()
	wantContains(c.t, c.try("airgap", "scan", "missed-again.txt").stderr, "no images found")
	c.wantNoLookups()
}

func (c *cluster) startMirror(args ...string) *daemon {
	mirror := c.start("airgap", followedBy([]string{"serve", "--listen", ":" + mirrorPort}, args...)...)
	c.waitForPort(mirrorPort)
	return mirror
}

func (c *cluster) wantDatabase() {
	page := c.retry(time.Minute, "kubectl", "exec", "database", "--",
		"/bin/busybox", "wget", "-qO-", "http://127.0.0.1:8080/")
	wantContains(c.t, page, homePage)
}
