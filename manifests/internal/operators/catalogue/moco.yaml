title: MOCO
source: cybozu-go/moco
read: [version.go, go.mod, cmd/moco-controller/cmd/root.go]
runs: cybozu-go/moco
groups: moco.cybozu.com
images:
  - name: agent
    pinned: ghcr.io/cybozu-go/moco-agent:${1}
    pattern: 'moco-agent v(\S+)'
    kinds: MySQLCluster
    set: {image: --agent-image}
  - {name: fluent-bit, pinned: "${FluentBitImage}", kinds: MySQLCluster, set: {image: --fluent-bit-image}}
  - name: mysqld-exporter
    pinned: ${ExporterImage}
    kinds: MySQLCluster
    has: spec.collectors
    set: {image: --mysqld-exporter-image}
  - name: backup
    default: ghcr.io/cybozu-go/moco-backup:{version}
    kinds: BackupPolicy
    set: {image: --backup-image}
