title: the Datadog operator
source: DataDog/datadog-operator
read: pkg/images/images.go
groups: datadoghq.com
rules:
  # Its registry depends on the site, and its tags on the features.
  - name: datadog
    runs: ["*/datadoghq/operator", "*/datadog/operator", "registry.datadoghq.com/operator"]
    warn: &agents >-
      the Datadog operator pulls an agent and a cluster-agent of its own choosing
      hint: name both under spec.override in the DatadogAgent
    unless: &images ["*datadog*/agent", "*datadog*/cluster-agent"]
  - name: datadog-agent
    match: {apiVersion: datadoghq.com/*, kind: DatadogAgent}
    warn: *agents
    unless: *images
