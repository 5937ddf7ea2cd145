title: the Knative operator
source: knative/operator
read: cmd/operator/kodata
groups: operator.knative.dev
rules:
  - name: knative-operator
    match: {apiVersion: operator.knative.dev/*}
    warn: "the Knative operator pulls images that no file names hint: scan the release's own YAML files too"
    unless: ["*/knative-releases/*/cmd/controller"]
  - name: knative-operator-alone
    runs: "*/knative.dev/operator/cmd/operator"
    warn: "the Knative operator pulls images that no file names hint: scan the release's own YAML files too"
    unless: ["*/knative-releases/*/cmd/controller"]
