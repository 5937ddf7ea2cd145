title: the Tailscale operator
source: tailscale/tailscale
read: [cmd/k8s-operator/operator.go, cmd/k8s-operator/nameserver.go]
runs: tailscale/k8s-operator
groups: tailscale.com
images:
  - {name: proxy, default: "tailscale/tailscale:latest", always: true, set: {image: $PROXY_IMAGE}}
  - name: k8s-proxy
    pinned: ${1}
    pattern: '"K8S_PROXY_IMAGE", "([^"]+)"'
    kinds: ProxyGroup
    when: {spec.type: kube-apiserver}
    set: {image: $K8S_PROXY_IMAGE}
  - name: nameserver
    pinned: ${defaultNameserverImageRepo}:${defaultNameserverImageTag}
    kinds: DNSConfig
    set: {repository: spec.nameserver.image.repo, tag: spec.nameserver.image.tag}
