title: Cluster API
source: kubernetes-sigs/cluster-api-operator
read: api/v1alpha2
groups: [cluster.x-k8s.io, controlplane.cluster.x-k8s.io, bootstrap.cluster.x-k8s.io, operator.cluster.x-k8s.io]
rules:
  - name: cluster-api
    match: {apiVersion: [controlplane.cluster.x-k8s.io/*, bootstrap.cluster.x-k8s.io/*], kind: Kubeadm*}
    ignore: [spec.kubeadmConfigSpec.clusterConfiguration, spec.clusterConfiguration]
    warn: "these machines pull kubeadm's images hint: add --kubernetes and --runtime with their versions"
    unless: ["*/kube-apiserver"]
  - name: cluster-api-provider
    match: {apiVersion: operator.cluster.x-k8s.io/*, kind: "*Provider"}
    warn: >-
      the Cluster API operator downloads the provider {metadata.name}, and pulls its images
      hint: add the components.yaml of the provider's release as an input, and accept this gap
