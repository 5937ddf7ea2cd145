title: Envoy Gateway
source: envoyproxy/gateway
read: api/v1alpha1/shared_types.go
runs: envoyproxy/gateway
groups: gateway.envoyproxy.io
images:
  - name: envoy
    pinned: ${DefaultEnvoyProxyImage}
    kinds: GatewayClass
    when:
      apiVersion: gateway.networking.k8s.io/*
      spec.controllerName: gateway.envoyproxy.io/*
      spec.parametersRef.name: ""
  - name: envoy
    pinned: ${DefaultEnvoyProxyImage}
    kinds: EnvoyProxy
    set:
      image:
        - spec.provider.kubernetes.envoyDeployment.container.image
        - spec.provider.kubernetes.envoyDaemonSet.container.image
  - {name: ratelimit, pinned: "${DefaultRateLimitImage}", inConfig: true}
