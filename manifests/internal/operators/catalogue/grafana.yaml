title: the Grafana operator
source: grafana/grafana-operator
read: controllers/config/operator_constants.go
runs: grafana/grafana-operator
groups: grafana.integreatly.org
images:
  - name: grafana
    pinned: ${GrafanaImage}:${GrafanaVersion}
    kinds: Grafana
    when: {spec.external.url: ""}
    set:
      image: ["spec.deployment.spec.template.spec.containers.[grafana].image", spec.version]
      tag: spec.version
    inConfig: true
