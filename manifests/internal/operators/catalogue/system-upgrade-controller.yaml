title: the system upgrade controller
source: rancher/system-upgrade-controller
read: pkg/upgrade/job/job.go
runs: [system-upgrade-controller, rancher/system-upgrade-controller]
groups: upgrade.cattle.io
images:
  - name: kubectl
    pinned: ${defaultKubectlImage}
    always: true
    set: {image: $SYSTEM_UPGRADE_JOB_KUBECTL_IMAGE}
rules:
  - name: system-upgrade
    match: {apiVersion: upgrade.cattle.io/*, kind: Plan}
    images:
      - {field: spec.upgrade.image, tag: [spec.version], appendTag: true}
      - {field: spec.prepare.image, tag: [spec.version], appendTag: true}
