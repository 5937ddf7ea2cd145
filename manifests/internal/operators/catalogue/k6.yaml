title: the k6 operator
source: grafana/k6-operator
read: [pkg/resources/jobs/runner.go, pkg/resources/jobs/starter.go]
runs: grafana/k6-operator
groups: k6.io
images:
  - name: runner
    pinned: ${1}
    pattern: 'image\s+:?= "((?:ghcr.io/)?grafana/k6[^"]*)"'
    kinds: TestRun
    set: {image: spec.runner.image}
  - name: starter
    pinned: ${starterImage}
    kinds: TestRun
    set: {image: spec.starter.image}
