title: the ClickHouse operator
source: Altinity/clickhouse-operator
read: [pkg/model/chi/config/const.go, pkg/model/chk/config/const.go]
runs: altinity/clickhouse-operator
groups: [clickhouse.altinity.com, clickhouse-keeper.altinity.com]
images:
  - name: server
    default: clickhouse/clickhouse-server:latest
    kinds: ClickHouseInstallation
    set: &podTemplate {image: spec.templates.podTemplates.*.spec.containers.*.image}
  - name: keeper
    default: clickhouse/clickhouse-keeper:latest
    kinds: ClickHouseKeeperInstallation
    set: *podTemplate
  - name: log
    default: registry.access.redhat.com/ubi8/ubi-minimal:latest
    kinds: ClickHouseInstallation
    has: spec.defaults.templates.logVolumeClaimTemplate
    set: {image: "spec.templates.podTemplates.*.spec.containers.[clickhouse-log].image"}
