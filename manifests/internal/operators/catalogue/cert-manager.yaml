title: cert-manager
source: cert-manager/cert-manager
read: internal/apis/config/controller/v1alpha1/defaults.go
runs: cert-manager-controller
images:
  - name: acmesolver
    default: quay.io/jetstack/cert-manager-acmesolver:v{version}
    always: true
    set: {image: --acme-http01-solver-image}
    inConfig: true
