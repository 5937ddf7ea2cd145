title: the Dragonfly operator
source: dragonflydb/dragonfly-operator
read: [internal/resources/const.go, internal/resources/version.go]
runs: dragonflydb/operator
groups: dragonflydb.io
images:
  - name: dragonfly
    pinned: ${DragonflyImage}:${Version}
    kinds: Dragonfly
    set: {image: spec.image}
    inConfig: true
