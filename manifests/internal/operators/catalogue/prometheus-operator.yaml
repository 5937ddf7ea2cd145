title: the Prometheus operator
source: prometheus-operator/prometheus-operator
read: [pkg/operator/defaults.go, cmd/operator/main.go]
runs: [prometheus-operator, prometheus-operator/prometheus-operator]
groups: monitoring.coreos.com
images:
  - name: config-reloader
    default: quay.io/prometheus-operator/prometheus-config-reloader:v{version}
    always: true
    set: {image: --prometheus-config-reloader}
  - name: prometheus
    pinned: ${DefaultPrometheusBaseImage}:${1}
    pattern: '"(v[\d.]+)",\s*}'
    kinds: [Prometheus, PrometheusAgent]
    when: &untagged {spec.version: "", spec.tag: "", spec.sha: "", spec.baseImage: ""}
    set: {image: spec.image}
  - name: alertmanager
    pinned: ${DefaultAlertmanagerBaseImage}:${DefaultAlertmanagerVersion}
    kinds: Alertmanager
    when: *untagged
    set: {image: spec.image}
  - &thanos
    name: thanos
    pinned: ${DefaultThanosBaseImage}:${DefaultThanosVersion}
    kinds: ThanosRuler
    when: *untagged
    set: {image: spec.image}
  - <<: *thanos
    kinds: Prometheus
    when: {spec.thanos.version: "", spec.thanos.baseImage: ""}
    has: spec.thanos
    set: {image: spec.thanos.image}
# A resource that gives a version needs no table.
rules:
  - name: prometheus
    match: {apiVersion: monitoring.coreos.com/*, kind: [Prometheus, PrometheusAgent], spec.baseImage: ""}
    images:
      - {field: spec.image, default: quay.io/prometheus/prometheus, tag: [spec.sha, spec.tag, spec.version], pinnedIn: prometheus-operator}
  - name: prometheus-thanos
    match: {apiVersion: monitoring.coreos.com/*, kind: Prometheus, spec.thanos.version: "?*", spec.thanos.baseImage: ""}
    images:
      - {field: spec.thanos.image, default: quay.io/thanos/thanos, tag: [spec.thanos.sha, spec.thanos.tag, spec.thanos.version]}
  - name: alertmanager
    match: {apiVersion: monitoring.coreos.com/*, kind: Alertmanager, spec.baseImage: ""}
    images:
      - {field: spec.image, default: quay.io/prometheus/alertmanager, tag: [spec.sha, spec.tag, spec.version], pinnedIn: prometheus-operator}
  - name: thanos-ruler
    match: {apiVersion: monitoring.coreos.com/*, kind: ThanosRuler}
    images:
      - {field: spec.image, default: quay.io/thanos/thanos, tag: [spec.version], pinnedIn: prometheus-operator}
