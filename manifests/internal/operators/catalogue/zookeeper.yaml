title: the ZooKeeper operator
source: pravega/zookeeper-operator
read: api/v1beta1/zookeepercluster_types.go
runs: pravega/zookeeper-operator
groups: zookeeper.pravega.io
images:
  - name: zookeeper
    pinned: ${DefaultZkContainerRepository}:${DefaultZkContainerVersion}
    kinds: ZookeeperCluster
    set: {repository: spec.image.repository, tag: spec.image.tag}
