title: the Tekton operator
source: tektoncd/operator
read: components.yaml
groups: operator.tekton.dev
rules:
  # The components' manifests are downloaded into the operator's image when it is built.
  - name: tekton
    runs: ["*/tektoncd/operator/operator-*", "*/tektoncd/operator/cmd/kubernetes/operator"]
    warn: "the Tekton operator pulls images that no file names hint: scan the release.yaml of each component too"
    unless: ["*/tektoncd/pipeline/*controller*"]
