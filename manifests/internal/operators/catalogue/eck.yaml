title: Elastic's operator
source: elastic/cloud-on-k8s
read: pkg/controller/common/container/container.go
runs: [eck-operator, eck-operator-ubi, eck-operator-fips]
groups:
  - agent.k8s.elastic.co
  - apm.k8s.elastic.co
  - beat.k8s.elastic.co
  - elasticsearch.k8s.elastic.co
  - enterprisesearch.k8s.elastic.co
  - kibana.k8s.elastic.co
  - logstash.k8s.elastic.co
  - maps.k8s.elastic.co
  - packageregistry.k8s.elastic.co
unfollowed: [--container-registry, --container-repository, --container-suffix, --ubi-only]
# The rules list what a resource starts. This entry only says that an operator with no resource will start more.
images:
  - name: elasticsearch
    default: docker.elastic.co/elasticsearch/elasticsearch
    kinds: [Agent, ApmServer, Beat, ElasticMapsServer, Elasticsearch, EnterpriseSearch, Kibana, Logstash, PackageRegistry]
    when: {kind: Elasticsearch, spec.image: "", spec.version: ""}
    set: {image: spec.image, tag: spec.version}
rules:
  - name: eck-elasticsearch
    match: {apiVersion: elasticsearch.k8s.elastic.co/*, kind: Elasticsearch}
    images:
      - {field: spec.image, default: docker.elastic.co/elasticsearch/elasticsearch, tag: [spec.version]}
  - name: eck-kibana
    match: {apiVersion: kibana.k8s.elastic.co/*, kind: Kibana}
    images:
      - {field: spec.image, default: docker.elastic.co/kibana/kibana, tag: [spec.version]}
  - name: eck-apm
    match: {apiVersion: apm.k8s.elastic.co/*, kind: ApmServer}
    images:
      - {field: spec.image, default: docker.elastic.co/apm/apm-server, tag: [spec.version]}
  - name: eck-logstash
    match: {apiVersion: logstash.k8s.elastic.co/*, kind: Logstash}
    images:
      - {field: spec.image, default: docker.elastic.co/logstash/logstash, tag: [spec.version]}
  - name: eck-enterprise-search
    match: {apiVersion: enterprisesearch.k8s.elastic.co/*, kind: EnterpriseSearch}
    images:
      - {field: spec.image, default: docker.elastic.co/enterprise-search/enterprise-search, tag: [spec.version]}
  - name: eck-beat
    match: {apiVersion: beat.k8s.elastic.co/*, kind: Beat}
    images:
      - {field: spec.image, default: "docker.elastic.co/beats/{spec.type}", tag: [spec.version]}
  - name: eck-agent-8
    match: {apiVersion: agent.k8s.elastic.co/*, kind: Agent, spec.version: [7.*, 8.*]}
    images:
      - {field: spec.image, default: docker.elastic.co/beats/elastic-agent, tag: [spec.version]}
  - name: eck-agent
    match: {apiVersion: agent.k8s.elastic.co/*, kind: Agent, spec.version: [9.*, "??.*"]}
    images:
      - {field: spec.image, default: docker.elastic.co/elastic-agent/elastic-agent, tag: [spec.version]}
  - name: eck-maps
    match: {apiVersion: maps.k8s.elastic.co/*, kind: ElasticMapsServer, spec.version: [8.16.*, 8.17.*, 8.18.*, 8.19.*, 9.*]}
    images:
      - {field: spec.image, default: docker.elastic.co/elastic-maps-service/elastic-maps-server, tag: [spec.version]}
  - name: eck-older-maps
    match: {apiVersion: maps.k8s.elastic.co/*, spec.image: "", spec.version: [7.*, "8.?.*", 8.10.*, 8.11.*, 8.12.*, 8.13.*, 8.14.*, 8.15.*]}
    warn: "Elastic's operator pulls a UBI build of elastic-maps-server {spec.version} hint: set spec.image"
  - name: eck-autoops
    match: {apiVersion: autoops.k8s.elastic.co/*, kind: AutoOpsAgentPolicy, spec.image: ""}
    warn: "Elastic's operator pulls a build of elastic-otel-collector {spec.version} hint: set spec.image"
    unless: ["*/elastic-otel-collector*:{spec.version}"]
  - name: eck-package-registry
    match: {apiVersion: packageregistry.k8s.elastic.co/*, spec.image: ""}
    warn: "Elastic's operator pulls docker.elastic.co/package-registry/distribution hint: set spec.image"
    unless: ["*/package-registry/distribution:lite-{spec.version}"]
