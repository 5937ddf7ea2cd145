# What no general rule can know about particular products. docs/finding-images.md describes the format.
rules:
  # Images that follow from a version.
  - name: prometheus
    match: {apiVersion: monitoring.coreos.com/*, kind: [Prometheus, PrometheusAgent], spec.baseImage: ""}
    images:
      - {field: spec.image, default: quay.io/prometheus/prometheus, tag: [spec.sha, spec.tag, spec.version]}
  - name: prometheus-thanos
    match: {apiVersion: monitoring.coreos.com/*, kind: Prometheus, spec.thanos.version: "?*", spec.thanos.baseImage: ""}
    images:
      - {field: spec.thanos.image, default: quay.io/thanos/thanos, tag: [spec.thanos.sha, spec.thanos.tag, spec.thanos.version]}
  - name: alertmanager
    match: {apiVersion: monitoring.coreos.com/*, kind: Alertmanager, spec.baseImage: ""}
    images:
      - {field: spec.image, default: quay.io/prometheus/alertmanager, tag: [spec.sha, spec.tag, spec.version]}
  - name: thanos-ruler
    match: {apiVersion: monitoring.coreos.com/*, kind: ThanosRuler}
    images:
      - {field: spec.image, default: quay.io/thanos/thanos, tag: [spec.version]}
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
  - name: system-upgrade
    match: {apiVersion: upgrade.cattle.io/*, kind: Plan}
    images:
      - {field: spec.upgrade.image, tag: [spec.version], appendTag: true}
      - {field: spec.prepare.image, tag: [spec.version], appendTag: true}
  - name: solr
    match: {apiVersion: solr.apache.org/*, kind: SolrCloud}
    images:
      - {repository: spec.solrImage.repository, default: solr, tag: [spec.solrImage.tag]}

  # Names that are matched or watched, and not pulled.
  - name: mirror-rules
    match: {kind: [ImageContentSourcePolicy, ImageDigestMirrorSet, ImageTagMirrorSet, ImageContentPolicy, "*ImagePolicy"]}
    ignore: [.]
  - name: events
    match: {kind: Event, apiVersion: [v1, events.k8s.io/*]}
    ignore: [.]
  - name: flux-image-automation
    match: {apiVersion: image.toolkit.fluxcd.io/*}
    ignore: [.]
  - name: gatekeeper
    match: {apiVersion: [constraints.gatekeeper.sh/*, templates.gatekeeper.sh/*]}
    ignore: [.]
  - name: admission-policies
    match: {kind: ValidatingAdmissionPolicy}
    ignore: [.]
  - name: kyverno
    match: {apiVersion: kyverno.io/*}
    ignore:
      - spec.rules.*.validate
      - spec.rules.*.verifyImages
      - spec.rules.*.context
      - spec.rules.*.match
      - spec.rules.*.exclude
      - spec.conditions
  - name: kyverno-checks
    match:
      apiVersion: policies.kyverno.io/*
      kind: ["*ValidatingPolicy", "*DeletingPolicy", PolicyException]
    ignore: [.]
  - name: policy-reports
    match: {apiVersion: [wgpolicyk8s.io/*, openreports.io/*]}
    ignore: [.]
  - name: kubewarden
    match: {apiVersion: policies.kubewarden.io/*, spec.mutating: ["", "false"]}
    ignore: [spec.settings]
  - name: tigera-image-set
    match: {apiVersion: operator.tigera.io/*, kind: ImageSet}
    ignore: [.]

  # Operators that pull images which no file names. Each is a gap, until the inputs have the images under "unless".
  - name: tigera-operator
    runs: "*/tigera/operator"
    warn: &tigera >-
      the Tigera operator pulls the Calico images, which no file names
      hint: add the list that 'operator --print-images=list' prints from the operator's image,
      and point the nodes at the mirror with 'airgap config'
    unless: &calico ["*/calico/node", "*/calico/cni", "*/calico/kube-controllers", "*/calico/typha"]
  - name: tigera-installation
    match: {apiVersion: operator.tigera.io/*, kind: Installation}
    warn: *tigera
    unless: *calico
  - name: cert-manager
    runs: "*/cert-manager-controller"
    lacks: acme-http01-solver-image
    warn: >-
      cert-manager pulls a solver image for each HTTP-01 challenge
      hint: give the controller --acme-http01-solver-image=quay.io/jetstack/cert-manager-acmesolver:{tag}
    unless: ["*/cert-manager-acmesolver:{tag}"]
  - name: prometheus-operator
    runs: "*/prometheus-operator"
    lacks: prometheus-config-reloader
    warn: >-
      the Prometheus operator adds a reloader to each Prometheus
      hint: give it --prometheus-config-reloader=quay.io/prometheus-operator/prometheus-config-reloader:{tag}
    unless: ["*/prometheus-config-reloader:{tag}"]
  - name: argo-workflows
    runs: "*/workflow-controller"
    lacks: executor-image
    warn: >-
      Argo Workflows adds an executor to each pod
      hint: give the controller --executor-image=quay.io/argoproj/argoexec:{tag}, or name one in its ConfigMap
    unless: ["*/argoexec*"]
  - name: rook
    match: {kind: ConfigMap, metadata.name: rook-ceph-operator-config}
    lacks: ROOK_CSI_CEPH_IMAGE
    warn: >-
      Rook pulls its CSI images under built-in names
      hint: set the ROOK_CSI_*_IMAGE keys, or add the images.txt of Rook's release
    unless: ["*/cephcsi", "*/csi-provisioner"]
  - name: kubevirt
    runs: "*/virt-operator"
    lacks: VIRT_LAUNCHER_IMAGE
    warn: >-
      KubeVirt pulls virt-api, virt-controller, virt-handler, virt-launcher, virt-exportproxy and virt-exportserver
      from beside the operator's image hint: add each with --image and the tag {tag}
    unless: ["*/virt-api", "*/virt-controller", "*/virt-handler", "*/virt-launcher"]
  - name: cloudnative-pg
    match: {apiVersion: postgresql.cnpg.io/*, kind: Cluster, spec.imageName: "", spec.imageCatalogRef.name: ""}
    warn: "CloudNativePG pulls a PostgreSQL image of its own choosing hint: set spec.imageName"
  - name: grafana
    match: {apiVersion: grafana.integreatly.org/*, kind: Grafana}
    lacks: image
    warn: "the Grafana operator pulls docker.io/grafana/grafana, tagged spec.version or as it chooses hint: add it with --image"
    unless: ["*/grafana/grafana"]
  - name: mongodb-community
    match: {apiVersion: mongodbcommunity.mongodb.com/*, kind: MongoDBCommunity}
    warn: "the MongoDB operator pulls its MONGODB_IMAGE with a tag made from {spec.version} hint: add it with --image"
    unless: ["*/mongo*:{spec.version}*"]
  - name: rabbitmq
    match: {apiVersion: rabbitmq.com/*, kind: RabbitmqCluster, spec.image: ""}
    warn: "the RabbitMQ operator pulls an image of its own choosing hint: set spec.image"
  - name: istio-operator
    match: {apiVersion: install.istio.io/*, kind: IstioOperator}
    warn: "istioctl chooses the Istio images hint: scan the output of 'istioctl manifest generate' for this file"
    unless: ["*/pilot", "*/proxyv2"]
  - name: knative-operator
    match: {apiVersion: operator.knative.dev/*}
    warn: "the Knative operator pulls images that no file names hint: scan the release's own YAML files too"
    unless: ["*/knative-releases/*/cmd/controller"]
  - name: cluster-api
    match: {apiVersion: [controlplane.cluster.x-k8s.io/*, bootstrap.cluster.x-k8s.io/*], kind: Kubeadm*}
    ignore: [spec.kubeadmConfigSpec.clusterConfiguration, spec.clusterConfiguration]
    warn: "these machines pull kubeadm's images hint: add --kubernetes and --runtime with their versions"
    unless: ["*/kube-apiserver"]
  - name: image-stream-repository
    match: {kind: ImageStream, spec.dockerImageRepository: "?*"}
    ignore: [spec.dockerImageRepository]
    warn: "this stream imports every tag of {spec.dockerImageRepository} hint: add the tags that you use with --image"
    code: incomplete-name
    unless: ["*{spec.dockerImageRepository}"]
  - name: operator-catalog
    match: {kind: [CatalogSource, ClusterCatalog]}
    warn: "only the catalog's own image is listed, not its operators hint: scan each operator's ClusterServiceVersion, and accept this gap"
  - name: operator-subscription
    match: {apiVersion: operators.coreos.com/*, kind: Subscription}
    warn: >-
      this installs the operator {spec.name}, whose images only its catalog names
      hint: scan the operator's ClusterServiceVersion, and accept this gap
  - name: cluster-extension
    match: {apiVersion: olm.operatorframework.io/*, kind: ClusterExtension}
    warn: >-
      this installs the operator {spec.source.catalog.packageName}, whose images only its catalog names
      hint: scan the operator's ClusterServiceVersion, and accept this gap
  - name: argocd-operator
    match: {apiVersion: argoproj.io/*, kind: ArgoCD}
    warn: "the Argo CD operator pulls Argo CD, Redis and Dex by digests of its own hint: add them with --image"
    unless: ["*/argocd*", "*/redis*"]
  - name: awx
    match: {apiVersion: awx.ansible.com/*, kind: AWX}
    warn: "the AWX operator pulls awx, awx-ee, Redis and PostgreSQL hint: add them with --image"
    unless: ["*/awx", "*/awx-ee", "*/redis*"]
  - name: clickhouse
    match: {apiVersion: clickhouse.altinity.com/*, kind: ClickHouseInstallation}
    lacks: containers
    warn: "the ClickHouse operator pulls docker.io/clickhouse/clickhouse-server:latest hint: add it with --image"
    unless: ["*/clickhouse-server"]
  - name: cloudnative-pg-pooler
    match: {apiVersion: postgresql.cnpg.io/*, kind: Pooler}
    warn: "CloudNativePG pulls a PgBouncer image of its own choosing hint: name one in spec.template"
    unless: ["*pgbouncer*"]
  - name: envoy-gateway
    runs: "*/envoyproxy/gateway"
    warn: "Envoy Gateway pulls an Envoy of its own choosing for each Gateway hint: name one in an EnvoyProxy"
    unless: ["*/envoyproxy/envoy"]
  - name: flux-operator
    match: {apiVersion: fluxcd.controlplane.io/*, kind: FluxInstance}
    warn: >-
      the Flux operator pulls the controllers of Flux {spec.distribution.version}
      hint: add the output of 'flux install --export' for that release as an input
    unless: ["*/source-controller", "*/kustomize-controller"]
  - name: kamaji
    match: {apiVersion: kamaji.clastix.io/*, kind: TenantControlPlane}
    warn: "Kamaji pulls the control plane of Kubernetes {spec.kubernetes.version} hint: add it with --kubernetes"
    unless: ["*/kube-apiserver:{spec.kubernetes.version}"]
  - name: logging-operator
    match: {apiVersion: logging.banzaicloud.io/*, kind: Logging}
    warn: "the logging operator pulls its collectors and a config-reloader hint: add them with --image"
    unless: ["*/config-reloader", "*/fluent-bit"]
  - name: minio
    match: {apiVersion: minio.min.io/*, kind: Tenant}
    warn: "the MinIO operator adds quay.io/minio/operator-sidecar to each tenant hint: add it with --image"
    unless: ["*/operator-sidecar"]
  - name: opensearch
    match: {apiVersion: opensearch.*, kind: OpenSearchCluster}
    warn: "the OpenSearch operator pulls OpenSearch {spec.general.version} and busybox hint: add them with --image"
    unless: ["*/opensearch", "*/busybox"]
  - name: opentelemetry-collector
    match: {apiVersion: opentelemetry.io/*, kind: OpenTelemetryCollector, spec.image: ""}
    warn: "the OpenTelemetry operator pulls a collector of its own choosing hint: set spec.image"
    unless: ["*/opentelemetry-collector*"]
  - name: opentelemetry-instrumentation
    match: {apiVersion: opentelemetry.io/*, kind: Instrumentation}
    warn: "the OpenTelemetry operator adds an image to each pod that it instruments hint: set the image of each language that you use"
    unless: ["*/autoinstrumentation-*"]
  - name: redpanda
    match: {apiVersion: cluster.redpanda.com/*, kind: Redpanda}
    warn: "the Redpanda operator pulls a Redpanda of its own choosing hint: add it with --image"
    unless: ["*/redpanda"]
  - name: trident
    match: {apiVersion: trident.netapp.io/*, kind: TridentOrchestrator}
    warn: "the Trident operator pulls Trident and its CSI sidecars hint: add the list that 'tridentctl images' prints"
    unless: ["*/trident", "*/csi-provisioner"]
  - name: victoriametrics
    match:
      apiVersion: operator.victoriametrics.com/*
      kind: [VMSingle, VMCluster, VMAgent, VMAlert, VMAlertmanager, VMAuth, VLSingle, VLCluster, VLogs]
    lacks: repository
    warn: "the VictoriaMetrics operator pulls images of its own choosing hint: set the repository and tag of each image"
  - name: zalando-postgres
    match: {apiVersion: acid.zalan.do/*, kind: postgresql, spec.dockerImage: ""}
    warn: "the Postgres operator pulls a Spilo of its own choosing hint: set spec.dockerImage"
    unless: ["*/spilo-*"]
