title: Argo Workflows
source: argoproj/argo-workflows
read: workflow/controller/config.go
runs: workflow-controller
images:
  - name: argoexec
    default: quay.io/argoproj/argoexec:v{version}
    always: true
    set: {image: --executor-image}
    inConfig: true
    variant: argoexec-nonroot
