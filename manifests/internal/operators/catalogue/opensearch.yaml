title: the OpenSearch operator
source: opensearch-project/opensearch-k8s-operator
read: opensearch-operator/pkg/helpers/reconcile-helpers.go
runs: opensearch-operator
groups: [opensearch.opster.io, opensearch.org]
images:
  - name: opensearch
    default: opensearchproject/opensearch
    kinds: OpenSearchCluster
    set: {image: spec.general.image, tag: spec.general.version, prefix: spec.general.defaultRepo}
  - name: dashboards
    default: opensearchproject/opensearch-dashboards
    kinds: OpenSearchCluster
    when: {spec.dashboards.enable: "true"}
    set: {image: spec.dashboards.image, tag: spec.dashboards.version, prefix: spec.general.defaultRepo}
  - name: init-helper
    default: busybox:latest
    kinds: OpenSearchCluster
    set: {image: spec.initHelper.image, tag: spec.initHelper.version, prefix: spec.general.defaultRepo}
