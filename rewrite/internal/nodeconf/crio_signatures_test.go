package nodeconf

import (
	"strings"
	"testing"

	"github.com/airgap-tools/airgap/internal/runtimes"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const storesFile = "/etc/containers/registries.d/own.yaml"

func TestSignaturesAreLookedForInTheSite(t *testing.T) {
	const on = "docker:\n  quay.io: {use-sigstore-attachments: true}\n"
	for stores, want := range map[string]bool{
		"": false,
		on: true,
		on + "  reg.site/k8s: {lookaside: 'https://web.site'}\n":           true,
		on + "  reg.site/k8s/quay.io: {use-sigstore-attachments: false}\n": true,
		on + "  quay.io/acme: {use-sigstore-attachments: false}\n":         false,
	} {
		node := newNode(t, map[string]string{storesFile: stores})
		site := newSite(t, ref.LayoutHost, pauseImage)
		configure(t, runtimes.CRIO, node, site)
		after, err := node.SignatureStores()
		must(t, err)
		target, _ := site.Mapping.Target(appImage)
		if got := after.UsesAttachments(target); got != want {
			t.Errorf("%sgot %t", stores, got)
		}
	}
}

func TestSignaturesOnAWebServerAreReported(t *testing.T) {
	node := newNode(t, map[string]string{
		storesFile:            "docker: {quay.io: {sigstore: 'https://example.com/signatures'}}",
		runtimes.SystemPolicy: `{"default": [{"type": "signedBy"}]}`,
	})
	plan := configure(t, runtimes.CRIO, node, newSite(t, ref.LayoutHost, pauseImage))
	if got := strings.Join(plan.Warnings, "\n"); !strings.Contains(got, "https://example.com/signatures") {
		t.Errorf("got %q", got)
	}
}

func TestPauseKeepsTheNameThatThePolicyAllows(t *testing.T) {
	node := newNode(t, map[string]string{runtimes.SystemPolicy: `{"default": [{"type": "reject"}],
		"transports": {"docker": {"registry.k8s.io": [{"type": "insecureAcceptAnything"}]}}}`})
	if plan := configure(t, runtimes.CRIO, node, newSite(t, ref.LayoutHost, pauseImage)); plan.Pause != pauseImage {
		t.Errorf("got %s", plan.Pause)
	}
}
