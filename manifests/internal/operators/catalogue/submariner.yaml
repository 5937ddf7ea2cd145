title: the Submariner operator
source: submariner-io/submariner-operator
read: [pkg/names/names.go, pkg/images/images.go]
runs: submariner-operator
groups: submariner.io
unfollowed: spec.imageOverrides.*
images:
  - &component
    names: [submariner-gateway, submariner-route-agent, nettest]
    default: quay.io/submariner/{name}:{version}
    kinds: Submariner
    set: {prefix: spec.repository, tag: spec.version}
  - {<<: *component, names: [submariner-globalnet], has: spec.globalCIDR}
  - {<<: *component, names: [lighthouse-agent, lighthouse-coredns], when: {spec.serviceDiscoveryEnabled: "true"}}
