title: Rook
source: rook/rook
read: [pkg/operator/ceph/csi/spec.go, pkg/operator/ceph/csi/csi.go, pkg/operator/ceph/object/cosi/spec.go]
runs: rook/ceph
command: operator
chart: rook-ceph-cluster
groups: ceph.rook.io
configMap: rook-ceph-operator-config
images:
  # Since 1.20, the Ceph CSI operator starts these.
  - &csi
    name: cephcsi
    pinned: ${DefaultCSIPluginImage}
    releases: "<1.20"
    kinds: CephCluster
    set: {image: $ROOK_CSI_CEPH_IMAGE}
  - {<<: *csi, name: registrar, pinned: "${DefaultRegistrarImage}", set: {image: $ROOK_CSI_REGISTRAR_IMAGE}}
  - {<<: *csi, name: provisioner, pinned: "${DefaultProvisionerImage}", set: {image: $ROOK_CSI_PROVISIONER_IMAGE}}
  - {<<: *csi, name: attacher, pinned: "${DefaultAttacherImage}", set: {image: $ROOK_CSI_ATTACHER_IMAGE}}
  - {<<: *csi, name: snapshotter, pinned: "${DefaultSnapshotterImage}", set: {image: $ROOK_CSI_SNAPSHOTTER_IMAGE}}
  - {<<: *csi, name: resizer, pinned: "${DefaultResizerImage}", set: {image: $ROOK_CSI_RESIZER_IMAGE}}
  - {name: csi-addons, pinned: "${DefaultCSIAddonsImage}", releases: "<1.20", set: {image: $ROOK_CSIADDONS_IMAGE}}
  - name: ceph
    default: quay.io/ceph/ceph
    kinds: CephCluster
    when: {spec.external.enable: ["", "false"]}
    set: {image: spec.cephVersion.image}
  - {name: cosi, pinned: "${defaultCephCOSIDriverImage}", kinds: CephCOSIDriver, set: {image: spec.image}}
  - name: cosi-sidecar
    pinned: ${defaultCOSISideCarImage}
    kinds: CephCOSIDriver
    set: {image: spec.objectProvisionerImage}
