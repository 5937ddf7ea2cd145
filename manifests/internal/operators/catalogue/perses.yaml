title: the Perses operator
source: perses/perses-operator
read: [internal/operator/defaults.go, main.go]
runs: perses-operator
groups: perses.dev
images:
  - name: perses
    pinned: ["${DefaultPersesBaseImage}:${DefaultPersesVersion}", "${1}"]
    pattern: '"(docker.io/persesdev/perses:[^"]+)"'
    kinds: Perses
    set: {image: [spec.image, --perses-default-base-image]}
