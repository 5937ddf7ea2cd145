title: Kamaji
source: clastix/kamaji
read: [cmd/manager/cmd.go, "api/v1alpha1/tenantcontrolplane_registrysettings*.go"]
tags: 'v?((?:edge-)?\d+\.\d+\.\d+(?:-edge)?)'
runs: clastix/kamaji
groups: kamaji.clastix.io
unfollowed: spec.controlPlane.deployment.registrySettings.tagSuffix
images:
  - names: [kube-apiserver, kube-controller-manager, kube-scheduler]
    default: registry.k8s.io/{name}
    kinds: TenantControlPlane
    set: {tag: spec.kubernetes.version, registry: spec.controlPlane.deployment.registrySettings.registry}
  - name: konnectivity-server
    default: registry.k8s.io/kas-network-proxy/proxy-server
    kinds: TenantControlPlane
    has: spec.addons.konnectivity
    set: {repository: spec.addons.konnectivity.server.image, tag: spec.addons.konnectivity.server.version}
  - name: konnectivity-agent
    default: registry.k8s.io/kas-network-proxy/proxy-agent
    kinds: TenantControlPlane
    has: spec.addons.konnectivity
    set: {repository: spec.addons.konnectivity.agent.image, tag: spec.addons.konnectivity.agent.version}
  - name: kube-proxy
    default: registry.k8s.io/kube-proxy
    kinds: TenantControlPlane
    has: spec.addons.kubeProxy
    set:
      tag: [spec.addons.kubeProxy.imageTag, spec.kubernetes.version]
      prefix: spec.addons.kubeProxy.imageRepository
  - name: coredns
    default: registry.k8s.io/coredns/coredns
    kinds: TenantControlPlane
    has: spec.addons.coreDNS
    set: {tag: spec.addons.coreDNS.imageTag, prefix: spec.addons.coreDNS.imageRepository}
  - name: kine
    pinned: ${1}
    pattern: '"kine-image", "([^"]+)"'
    kinds: DataStore
    when: {spec.driver: [MySQL, PostgreSQL, NATS]}
    set: {image: --kine-image}
