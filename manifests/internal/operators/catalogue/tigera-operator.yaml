title: the Tigera operator
source: tigera/operator
read: [pkg/components/calico.go, pkg/components/images.go]
runs: [tigera/operator, calico/operator]
groups: operator.tigera.io
single: true
blank: UseDefault
registryEnding: /
unfollowed:
  - ImageSet:metadata.name
  - Installation:spec.imagePath
  - Installation:spec.imagePrefix
  - Installation:spec.fipsMode=Enabled
  - Installation:spec.variant=*Enterprise
images:
  - &calico
    names: [node, cni, kube-controllers, typha, pod2daemon-flexvol, csi, node-driver-registrar]
    pinned: ${CalicoRegistry}calico/{name}:${1}
    pattern: 'Version:\s+"([^"]+)",\s+Image:\s+"(?:calico/)?{name}"'
    kinds: Installation
    set: {registry: "Installation:spec.registry"}
  - <<: *calico
    names: [node-windows, cni-windows]
    when: {spec.calicoNetwork.windowsDataplane: HNS}
  - {<<: *calico, names: [key-cert-provisioner], has: spec.certificateManagement}
  - {<<: *calico, names: [apiserver], kinds: APIServer}
  - {<<: *calico, names: [webhooks], kinds: APIServer}
  - {<<: *calico, names: [istio-pilot, istio-install-cni, istio-ztunnel, istio-proxyv2], kinds: Istio}
  - {<<: *calico, names: [goldmane], kinds: Goldmane}
  - {<<: *calico, names: [whisker, whisker-backend], kinds: Whisker}
  - {<<: *calico, names: [envoy-gateway, envoy-proxy, envoy-ratelimit], kinds: GatewayAPI}
  - {<<: *calico, names: [guardian], kinds: ManagementClusterConnection}
rules:
  - name: tigera-image-set
    match: {apiVersion: operator.tigera.io/*, kind: ImageSet}
    ignore: [.]
