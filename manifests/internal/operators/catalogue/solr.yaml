title: the Solr operator
source: apache/solr-operator
read: api/v1beta1/solrcloud_types.go
runs: solr-operator
chart: solr
groups: solr.apache.org
images:
  - &solr
    name: solr
    pinned: ${DefaultSolrRepo}:${DefaultSolrVersion}
    kinds: SolrCloud
    set: {repository: spec.solrImage.repository, tag: spec.solrImage.tag}
  - <<: *solr
    kinds: SolrPrometheusExporter
    when: {spec.solrReference.cloud.name: ""}
    set: {repository: spec.image.repository, tag: spec.image.tag}
  - name: busybox
    pinned: ${DefaultBusyBoxImageRepo}:${DefaultBusyBoxImageVersion}
    kinds: SolrCloud
    set: {repository: spec.busyBoxImage.repository, tag: spec.busyBoxImage.tag}
