title: the Ceph CSI operator
source: ceph/ceph-csi-operator
read: internal/controller/defaults.go
runs: ceph-csi-operator
groups: csi.ceph.io
images:
  # A ConfigMap that a resource names as its imageSet replaces these.
  - names: [plugin, provisioner, attacher, resizer, snapshotter, registrar]
    pinned: ${{name}}
    kinds: Driver
    inConfig: true
  - names: [addons, snapshot-metadata]
    pinned: ${{name}}
    inConfig: true
