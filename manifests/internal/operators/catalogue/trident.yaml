title: the Trident operator
source: NetApp/trident
read: [config/config.go, operator/config/config.go, cli/k8s_client/yaml_factory.go]
runs: trident-operator
groups: trident.netapp.io
single: true
images:
  - name: trident
    default: netapp/trident:{version}
    kinds: TridentOrchestrator
    set: {image: [spec.tridentImage, $DEFAULT_TRIDENT_IMAGE], prefix: spec.imageRegistry}
  - name: autosupport
    pinned: netapp/trident-autosupport:${1}
    pattern: 'DefaultAutosupportImage += .*:([\d.]+)"'
    kinds: TridentOrchestrator
    when: {spec.excludeAutosupport: ["", "false"]}
    set: {image: [spec.autosupportImage, $DEFAULT_TRIDENT_AUTOSUPPORT_IMAGE], prefix: spec.imageRegistry}
  - names: [provisioner, attacher, resizer, snapshotter, node-driver-registrar]
    pinned: registry.k8s.io/sig-storage/csi-{name}:${1}
    pattern: 'csi-{name}:(v[\d.]+)'
    kinds: TridentOrchestrator
    set: {image: "$TRIDENT_CSI_SIDECAR_{NAME}_IMAGE", prefix: spec.imageRegistry}
  - name: livenessprobe
    pinned: registry.k8s.io/sig-storage/livenessprobe:${1}
    pattern: 'livenessprobe:(v[\d.]+)'
    kinds: TridentOrchestrator
    when: {spec.windows: "true"}
    set: {image: $TRIDENT_CSI_SIDECAR_LIVENESS_PROBE_IMAGE, prefix: spec.imageRegistry}
