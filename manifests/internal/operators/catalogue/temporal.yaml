title: the Temporal operator
source: alexandrevilain/temporal-operator
read: api/v1beta1/temporalcluster_defaults.go
runs: temporal-operator
groups: temporal.io
images:
  - name: server
    pinned: ${defaultTemporalImage}:${defaultTemporalVersion}
    kinds: TemporalCluster
    set: {repository: spec.image, tag: spec.version}
  - name: ui
    pinned: ${defaultTemporalUIImage}:${defaultTemporalUIVersion}
    kinds: TemporalCluster
    when: {spec.ui.enabled: "true"}
    set: {repository: spec.ui.image, tag: spec.ui.version}
  - name: admin-tools
    default: temporalio/admin-tools
    kinds: TemporalCluster
    set: {repository: spec.admintools.image, tag: spec.admintools.version}
