package installconfig_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

const config = `
-- install-config.yaml --
apiVersion: v1
baseDomain: site.example
pullSecret: '{"auths": {"quay.io": {"auth": "b2xk"}}}'
`

func rewriteFor(t *testing.T, version string) scantest.Rewritten {
	scantest.Files(t, config)
	site := &manifests.Site{
		Registry: scantest.Site,
		Releases: []record.Release{{Version: version}},
		Mirrors:  []manifests.Mirror{{Source: "quay.io/okd/scos-release", Mirror: "reg.site/m/release"}},
		Auth:     "bmV3",
	}
	return scantest.Scan(t, manifests.Options{}).RewriteWith(manifests.Plan{Site: site})
}

func TestKeyOfTheMirrorsFollowsTheRelease(t *testing.T) {
	for version, key := range map[string]string{"4.13.5": "imageContentSources", "4.14.0": "imageDigestSources"} {
		rewriteFor(t, version).WantText("install-config.yaml", key+":\n")
	}
}

func TestLoginJoinsThePullSecret(t *testing.T) {
	rewritten := rewriteFor(t, "4.18.1")
	rewritten.WantText("install-config.yaml", `"quay.io": {"auth": "b2xk"}`)
	rewritten.WantText("install-config.yaml", `bmV3`)
	if !rewritten.Files[0].Sensitive {
		t.Error("the file is not marked as holding passwords")
	}
}
