# What no general rule can know about particular products. docs/finding-images.md describes the format.
# Operators have their rules in ../operators/catalogue.
rules:
  # Names that are matched or watched, and not pulled.
  - name: mirror-rules
    match: {kind: [ImageContentSourcePolicy, ImageDigestMirrorSet, ImageTagMirrorSet, ImageContentPolicy, "*ImagePolicy"]}
    ignore: [.]
  - name: events
    match: {kind: Event, apiVersion: [v1, events.k8s.io/*]}
    ignore: [.]
  - name: flux-image-automation
    match: {apiVersion: image.toolkit.fluxcd.io/*}
    ignore: [.]
  - name: gatekeeper
    match: {apiVersion: [constraints.gatekeeper.sh/*, templates.gatekeeper.sh/*]}
    ignore: [.]
  - name: admission-policies
    match: {kind: ValidatingAdmissionPolicy}
    ignore: [.]
  - name: kyverno
    match: {apiVersion: kyverno.io/*}
    ignore:
      - spec.rules.*.validate
      - spec.rules.*.verifyImages
      - spec.rules.*.context
      - spec.rules.*.match
      - spec.rules.*.exclude
      - spec.conditions
  - name: kyverno-checks
    match:
      apiVersion: policies.kyverno.io/*
      kind: ["*ValidatingPolicy", "*DeletingPolicy", PolicyException]
    ignore: [.]
  - name: policy-reports
    match: {apiVersion: [wgpolicyk8s.io/*, openreports.io/*]}
    ignore: [.]
  - name: kubewarden
    match: {apiVersion: policies.kubewarden.io/*, spec.mutating: ["", "false"]}
    ignore: [spec.settings]

  # Objects that stand for images which no file names. Each is a gap, until the inputs have the images under "unless".
  - name: image-stream-repository
    match: {kind: ImageStream, spec.dockerImageRepository: "?*"}
    ignore: [spec.dockerImageRepository]
    warn: "this stream imports every tag of {spec.dockerImageRepository} hint: add the tags that you use with --image"
    code: incomplete-name
    unless: ["*{spec.dockerImageRepository}"]

  # NVIDIA's GPU operator adds the node's system to the tags of its kernel modules, unless the version is a digest.
  # See resolveDriverTag in controllers/object_controls.go of NVIDIA/gpu-operator.
  - name: nvidia-module-tags
    match:
      apiVersion: nvidia.com/*
      spec.driver.version: &driver-version ["3*", "4*", "5*", "6*", "7*", "8*", "9*"]
    ignore: [spec.driver.image, spec.driver.repository, spec.gds, spec.gdrcopy]
  - name: nvidia-modules-elsewhere
    match: {apiVersion: nvidia.com/*, spec.driver.useNvidiaDriverCRD: "true"}
    ignore: [spec.gds, spec.gdrcopy]
  - name: nvidia-cluster-policy
    match: {apiVersion: nvidia.com/*, spec.driver.version: *driver-version, spec.driver.enabled: ["", "true"]}
    warn: >-
      the operator pulls {spec.driver.repository}/{spec.driver.image}:{spec.driver.version}-SYSTEM, by each node's system
      hint: add it with --image, as in -ubuntu24.04, and likewise gds and gdrcopy if they are on; set their repository to
      the site's, or use mirror rules; then accept this gap
  - name: nvidia-driver
    match: {apiVersion: nvidia.com/*, kind: NVIDIADriver, spec.version: *driver-version}
    ignore: [spec.image, spec.repository, spec.gds, spec.gdrcopy]
    warn: >-
      the operator pulls {spec.repository}/{spec.image}:{spec.version}-SYSTEM, by each node's system
      hint: add it with --image, as in -ubuntu24.04, and likewise gds and gdrcopy if they are on; set their repository to
      the site's, or use mirror rules; then accept this gap
