//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestServeHasDownloadsAndCharts(t *testing.T) {
	w := newWorkspace(t)
	w.copyExample("helm")
	w.write("www/v1/kubelet", download)
	downloads := httptest.NewServer(http.FileServer(http.Dir(w.path("www"))))
	defer downloads.Close()
	url := downloads.URL + "/v1/kubelet"
	w.bundleFrom(w.startInternet().Host, "shop", "--file", url, "--file", "values.yaml", "-o", "a.tar")

	address := freeAddress(t)
	w.start("airgap", "serve", "a.tar", "--listen", address)
	waitForPort(t, address)
	files := "http://" + address + "/files/"
	wantContains(t, w.run("busybox", "wget", "-qO-", files+strings.TrimPrefix(url, "http://")), download)
	wantContains(t, w.try("busybox", "wget", "-qO-", files+"values.yaml").stderr, "404")
	wantContains(t, w.run("helm", "template", "shop", "--repo", "http://"+address+"/charts"), "acme/shop:3.2")
}
