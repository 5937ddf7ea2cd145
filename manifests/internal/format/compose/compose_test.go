package compose_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestVariablesComeFromTheEnvFileAndAreKept(t *testing.T) {
	t.Setenv("PROXY_TAG", "of-this-host")
	rewritten := scantest.NewPlatform(t).Scan(`
-- compose.yaml --
services:
  shop: {image: "${REGISTRY}/shop:${TAG:-1.0.0}"}
  db: {image: $DATABASE}
  proxy: {image: "ghcr.io/acme/proxy:${PROXY_TAG:-1.27.0}"}
  cache: {image: "${CACHE:-redis:7}"}
-- .env --
REGISTRY=ghcr.io/acme
TAG="2.0.0" # the newest
DATABASE=postgres:17
`).Cross(
		"docker.io/library/postgres:17", "docker.io/library/redis:7",
		"ghcr.io/acme/proxy:1.27.0", "ghcr.io/acme/shop:2.0.0",
	)
	rewritten.WantText("compose.yaml", `"reg.site/m/ghcr.io/acme/shop:${TAG:-1.0.0}"`)
	rewritten.WantText("compose.yaml", `"${CACHE:-reg.site/m/docker.io/library/redis:7}"`)
	rewritten.WantText("compose.yaml", "{image: $DATABASE}")
	rewritten.WantText(".env", "DATABASE=reg.site/m/docker.io/library/postgres:17\n")
}

func TestVariableWithNoValueIsAGap(t *testing.T) {
	result := scantest.NewPlatform(t).Scan("-- compose.yaml --\nservices: {shop: {image: 'acme/shop${SUFFIX}'}}\n")
	result.WantImages()
	result.WantGap(record.GapPlaceholder, "SUFFIX")
}
