title: the Jaeger operator
source: jaegertracing/jaeger-operator
read: [versions.txt, pkg/cmd/start/main.go]
runs: jaeger-operator
groups: jaegertracing.io
images:
  - name: all-in-one
    pinned: jaegertracing/all-in-one:${jaeger}
    kinds: Jaeger
    when: {spec.strategy: ["", "all?n?ne"]}
    set: {image: [spec.allInOne.image, --jaeger-all-in-one-image, $RELATED_IMAGE_JAEGER_ALL_IN_ONE]}
  - names: [collector, query]
    pinned: jaegertracing/jaeger-{name}:${jaeger}
    kinds: Jaeger
    when: {spec.strategy: [production, streaming]}
    set: &set {image: ["spec.{name}.image", "--jaeger-{name}-image", "$RELATED_IMAGE_JAEGER_{NAME}"]}
  - names: [ingester]
    pinned: jaegertracing/jaeger-{name}:${jaeger}
    kinds: Jaeger
    when: {spec.strategy: streaming}
    set: *set
  - names: [agent]
    pinned: jaegertracing/jaeger-{name}:${jaeger}
    releases: "<1.63"
    kinds: Jaeger
    set: *set
  - name: cassandra-schema
    pinned: jaegertracing/jaeger-cassandra-schema:${jaeger}
    kinds: Jaeger
    when: {spec.storage.type: cassandra}
    set: {image: [spec.storage.cassandraCreateSchema.image, --jaeger-cassandra-schema-image]}
  - name: es-index-cleaner
    pinned: jaegertracing/jaeger-es-index-cleaner:${jaeger}
    kinds: Jaeger
    when: {spec.storage.type: elasticsearch}
    set: {image: [spec.storage.esIndexCleaner.image, --jaeger-es-index-cleaner-image]}
  - name: es-rollover
    pinned: jaegertracing/jaeger-es-rollover:${jaeger}
    kinds: Jaeger
    has: spec.storage.esRollover
    set: {image: [spec.storage.esRollover.image, --jaeger-es-rollover-image]}
  - name: spark-dependencies
    default: ghcr.io/jaegertracing/spark-dependencies/spark-dependencies:latest
    kinds: Jaeger
    when: {spec.storage.type: [cassandra, elasticsearch], spec.storage.dependencies.enabled: ["", "true"]}
    set: {image: [spec.storage.dependencies.image, --jaeger-spark-dependencies-image]}
