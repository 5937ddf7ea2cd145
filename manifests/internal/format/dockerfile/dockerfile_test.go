package dockerfile_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/manifests/internal/scantest"
	"github.com/airgap-tools/airgap/mirror/record"
)

func TestBuild(t *testing.T) {
	scantest.Files(t, `-- app/Containerfile.web --
# syntax=docker/dockerfile:1
ARG REGISTRY=quay.io GO="1.23"
ARG BASE=${REGISTRY}/acme/base:9
from --platform=$BUILDPLATFORM \
    # the compiler
    golang:${GO} AS Build-amd64
RUN <<END python3
from os import path
END
FROM build-${TARGETARCH} AS build
FROM $BASE
ARG REGISTRY
COPY --from=build /a /a
COPY --from=0 /a /a
COPY --chmod=755 --from=${REGISTRY}/acme/tools:2 /b /b
RUN --mount=type=bind,from=busybox:1.36,target=/c true
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantNoGap()
	result.WantImages("docker.io/docker/dockerfile:1", "docker.io/library/busybox:1.36",
		"docker.io/library/golang:1.23", "quay.io/acme/base:9", "quay.io/acme/tools:2")
	rewritten := result.Rewrite()
	rewritten.WantText("app/Containerfile.web", `ARG REGISTRY=reg.site/m/quay.io GO="1.23"`)
	rewritten.WantText("app/Containerfile.web", "reg.site/m/docker.io/library/golang:${GO} AS")
}

func TestArgumentWithNoDefault(t *testing.T) {
	scantest.Files(t, "-- Dockerfile --\nARG BASE\r\nFROM alpine:3 AS a\r\nFROM ${BASE}\r\n")
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("docker.io/library/alpine:3")
	result.WantGap(record.GapPlaceholder, "Dockerfile:3")
}

func TestFromKnowsOnlyEarlierStages(t *testing.T) {
	scantest.Files(t, `-- Dockerfile --
FROM node AS node
FROM nginx
FROM node AS nginx
FROM scratch
FROM ${PREFIX}${BASE}
`)
	result := scantest.Scan(t, manifests.Options{})
	result.WantImages("docker.io/library/nginx:latest", "docker.io/library/node:latest")
	result.WantGap(record.GapPlaceholder, "Dockerfile:5")
	result.Rewrite().WantText("Dockerfile", "library/nginx\nFROM node AS nginx")
}
