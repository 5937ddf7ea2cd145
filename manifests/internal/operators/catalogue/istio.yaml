title: Istio
source: istio/istio
read: manifests/profiles
groups: [install.istio.io, sailoperator.io]
rules:
  - name: istio-operator
    match: {apiVersion: install.istio.io/*, kind: IstioOperator}
    warn: "istioctl chooses the Istio images hint: scan the output of 'istioctl manifest generate' for this file"
    unless: ["*/pilot", "*/proxyv2"]
