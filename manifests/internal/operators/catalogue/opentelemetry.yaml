title: the OpenTelemetry operator
source: open-telemetry/opentelemetry-operator
read: [versions.txt, main.go, internal/config/cli.go, internal/config/config.go, internal/config/env.go]
runs: opentelemetry-operator
groups: opentelemetry.io
images:
  - name: collector
    pinned: ghcr.io/open-telemetry/opentelemetry-collector-releases/opentelemetry-collector:${opentelemetry-collector}
    kinds: OpenTelemetryCollector
    set: {image: [spec.image, --collector-image, $RELATED_IMAGE_COLLECTOR]}
  - &target-allocator
    name: target-allocator
    pinned: ghcr.io/open-telemetry/opentelemetry-operator/target-allocator:${targetallocator}
    kinds: TargetAllocator
    set: {image: [spec.image, --target-allocator-image, $RELATED_IMAGE_TARGET_ALLOCATOR]}
  - <<: *target-allocator
    kinds: OpenTelemetryCollector
    when: {spec.targetAllocator.enabled: "true"}
    set: {image: [spec.targetAllocator.image, --target-allocator-image, $RELATED_IMAGE_TARGET_ALLOCATOR]}
  - name: opamp-bridge
    pinned: ghcr.io/open-telemetry/opentelemetry-operator/operator-opamp-bridge:${operator-opamp-bridge}
    kinds: OpAMPBridge
    set: {image: [spec.image, --operator-opamp-bridge-image, $RELATED_IMAGE_OPERATOR_OPAMP_BRIDGE]}
  # A pod's annotation chooses the language, so an Instrumentation may need any of them.
  - names: [java, nodejs, python, dotnet]
    pinned: ghcr.io/open-telemetry/opentelemetry-operator/autoinstrumentation-{name}:${autoinstrumentation-{name}}
    kinds: Instrumentation
    set: &set
      image: ["spec.{name}.image", "--auto-instrumentation-{name}-image", "$RELATED_IMAGE_AUTO_INSTRUMENTATION_{NAME}"]
  - name: apache-httpd
    pinned: ghcr.io/open-telemetry/opentelemetry-operator/autoinstrumentation-apache-httpd:${autoinstrumentation-apache-httpd}
    kinds: Instrumentation
    set: {image: [spec.apacheHttpd.image, --auto-instrumentation-apache-httpd-image]}
  # These two are off until a flag switches them on.
  - names: [go]
    pinned: ghcr.io/open-telemetry/opentelemetry-go-instrumentation/autoinstrumentation-go:${autoinstrumentation-go}
    kinds: Instrumentation
    has: spec.go
    set: *set
  - names: [nginx]
    pinned: ghcr.io/open-telemetry/opentelemetry-operator/autoinstrumentation-apache-httpd:${autoinstrumentation-nginx}
    kinds: Instrumentation
    has: spec.nginx
    set: *set
