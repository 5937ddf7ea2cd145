title: the Scylla operator
source: scylladb/scylla-operator
read: [assets/config/config.yaml, pkg/api/scylla/v1/types_cluster.go]
runs: scylla-operator
command: operator
groups: scylla.scylladb.com
images:
  - name: scylla
    default: scylladb/scylla
    kinds: ScyllaCluster
    set: {repository: spec.repository, tag: spec.version}
  - name: manager-agent
    default: scylladb/scylla-manager-agent
    kinds: ScyllaCluster
    set: {repository: spec.agentRepository, tag: spec.agentVersion}
  - name: utils
    pinned: ${scyllaDBUtilsImage}
    kinds: NodeConfig
    set: {image: "ScyllaOperatorConfig:spec.scyllaUtilsImage"}
  - name: bash-tools
    pinned: ${bashToolsImage}
    kinds: ScyllaDBMonitoring
    set: {image: "ScyllaOperatorConfig:spec.unsupportedBashToolsImageOverride"}
  - name: grafana
    pinned: ${grafanaImage}
    kinds: ScyllaDBMonitoring
    set: {image: "ScyllaOperatorConfig:spec.unsupportedGrafanaImageOverride"}
  - name: prometheus
    pinned: quay.io/prometheus/prometheus:${prometheusVersion}
    kinds: ScyllaDBMonitoring
    set: {tag: "ScyllaOperatorConfig:spec.unsupportedPrometheusVersionOverride"}
