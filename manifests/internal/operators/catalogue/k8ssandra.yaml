title: the K8ssandra operator
source: k8ssandra/k8ssandra-operator
read: [pkg/stargate/deployments.go, pkg/medusa/reconcile.go, pkg/reaper/deployment.go, config/cass-operator/imageconfig]
runs: k8ssandra-operator
groups: [k8ssandra.io, cassandra.datastax.com]
images:
  - name: stargate-3
    pinned: stargateio/stargate-3_11:v${1}
    pattern: &stargate '(?s)"stargateio".*?DefaultVersion\s+= "([^"]+)"'
    kinds: K8ssandraCluster
    when: {spec.cassandra.serverVersion: 3.*, spec.stargate.containerImage.name: ""}
    has: spec.stargate
  - name: stargate-4
    pinned: stargateio/stargate-4_0:v${1}
    pattern: *stargate
    kinds: K8ssandraCluster
    when: {spec.cassandra.serverVersion: 4.*, spec.stargate.containerImage.name: ""}
    has: spec.stargate
  - name: medusa
    pinned: ["k8ssandra/medusa:${DefaultMedusaVersion}", "k8ssandra/medusa:${1}"]
    pattern: 'name: "medusa"\s+tag: "([^"]+)"'
    kinds: K8ssandraCluster
    when: {spec.medusa.containerImage.name: ""}
    has: spec.medusa
    inConfig: true
  - name: reaper
    pinned: thelastpickle/cassandra-reaper:${1}
    pattern: '"cassandra-reaper"\s+(?:tag:|DefaultVersion\s+=) "([^"]+)"'
    kinds: K8ssandraCluster
    when: {spec.reaper.containerImage.name: ""}
    has: spec.reaper
    inConfig: true
rules:
  # cass-operator makes the tag from the version, the type of server and its own ImageConfig.
  - name: k8ssandra-server
    match: {apiVersion: k8ssandra.io/*, kind: K8ssandraCluster}
    lacks: serverImage
    warn: "cass-operator pulls an image for Cassandra {spec.cassandra.serverVersion} hint: set spec.cassandra.serverImage"
    unless: ["*/cass-management-api:{spec.cassandra.serverVersion}*"]
  - name: cass-operator
    match: {apiVersion: cassandra.datastax.com/*, kind: CassandraDatacenter, spec.serverImage: ""}
    warn: "cass-operator pulls an image for Cassandra {spec.serverVersion} hint: set spec.serverImage"
    unless: ["*/cass-management-api:{spec.serverVersion}*"]
