title: the TiDB operator
source: pingcap/tidb-operator
read: [pkg/apis/pingcap/v1alpha1/tidbcluster.go, pkg/apis/pingcap/v1alpha1/defaulting/tidbcluster.go]
tags: 'v(1\.\d+\.\d+)'
runs: pingcap/tidb-operator
command: tidb-controller-manager
groups: pingcap.com
images:
  - names: [pd, tikv, tidb, tiflash, ticdc, tiproxy]
    default: pingcap/{name}
    kinds: TidbCluster
    has: spec.{name}
    set: {repository: "spec.{name}.baseImage", tag: ["spec.{name}.version", spec.version]}
  - {name: helper, pinned: "${defaultHelperImage}", kinds: TidbCluster, set: {image: spec.helper.image}}
