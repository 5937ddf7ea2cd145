title: the Flux operator
source: controlplaneio-fluxcd/flux-operator
read: config/data/flux-images
runs: flux-operator
groups: fluxcd.controlplane.io
single: true
unfollowed: ["spec.distribution.variant=enterprise*", "spec.distribution.registry=*controlplane*"]
product:
  read: config/data/flux-images/*/upstream-alpine.yaml
  range: spec.distribution.version
images:
  - names: [source-controller, kustomize-controller, helm-controller, notification-controller]
    pinned: &pinned ghcr.io/fluxcd/{name}:${1}@${2}
    pattern: &pattern '/{name}\s+newTag: (\S+)\s+digest: (\S+)'
    kinds: FluxInstance
    set: {prefix: spec.distribution.registry}
  - names: [image-reflector-controller, image-automation-controller, source-watcher]
    pinned: *pinned
    pattern: *pattern
    kinds: FluxInstance
    has: spec.components.[{name}]
    set: {prefix: spec.distribution.registry}
rules:
  - name: flux-operator-artifact
    match: {apiVersion: fluxcd.controlplane.io/*, kind: FluxInstance, spec.distribution.artifact: "oci://ghcr.io/*"}
    warn: >-
      the Flux operator downloads its manifests, and may find a later Flux there than the one that is listed
      hint: remove spec.distribution.artifact, so that it uses those that are built in
