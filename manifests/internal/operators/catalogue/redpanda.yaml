# Releases before 25.2 take the tag from a chart in another repository, so they are unknown.
title: the Redpanda operator
source: redpanda-data/redpanda-operator
read: operator/cmd/run/run.go
tags: 'operator/v(\d+\.\d+\.\d+)'
runs: redpanda-operator
groups: cluster.redpanda.com
images:
  - name: redpanda
    pinned: ${DefaultRedpandaRepository}:${DefaultRedpandaImageTag}
    kinds: Redpanda
    set:
      repository: [spec.clusterSpec.image.repository, --redpanda-repository]
      tag: [spec.clusterSpec.image.tag, --redpanda-tag]
  - name: console
    default: docker.redpanda.com/redpandadata/console
    kinds: Redpanda
    when: {spec.clusterSpec.console.enabled: ["", "true"]}
    set: {tag: spec.clusterSpec.console.image.tag}
