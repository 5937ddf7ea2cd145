title: the logging operator
source: kube-logging/logging-operator
read:
  - pkg/sdk/logging/api/v1beta1/logging_types.go
  - pkg/sdk/logging/api/v1beta1/fluentd_types.go
  - pkg/sdk/logging/api/v1beta1/syslogng_types.go
  - pkg/resources/syslogng/syslogng.go
  - "pkg/sdk/extensions/extensionsconfig/*.go"
runs: kube-logging/logging-operator
groups: [logging.banzaicloud.io, logging-extensions.banzaicloud.io]
# FluentbitAgent, FluentdConfig and SyslogNGConfig have in their spec what a Logging has one level down.
images:
  - &fluent-bit
    name: fluent-bit
    pinned: ${DefaultFluentbitImageRepository}:${DefaultFluentbitImageTag}
    kinds: Logging
    has: spec.fluentbit
    set: {repository: spec.fluentbit.image.repository, tag: spec.fluentbit.image.tag}
  - {<<: *fluent-bit, kinds: FluentbitAgent, has: "", set: {repository: spec.image.repository, tag: spec.image.tag}}
  # Since 5.2, the images of the project itself have the operator's version.
  - &fluentd
    name: fluentd
    pinned: ["${1}:{version}-full", "${DefaultFluentdImageRepository}:${DefaultFluentdImageTag}"]
    pattern: '"(ghcr.io/kube-logging/logging-operator/fluentd)"'
    kinds: Logging
    has: spec.fluentd
    set: {repository: spec.fluentd.image.repository, tag: spec.fluentd.image.tag}
  - {<<: *fluentd, kinds: FluentdConfig, has: "", set: {repository: spec.image.repository, tag: spec.image.tag}}
  - &config-reloader
    name: config-reloader
    pinned: ["${1}:{version}", "${DefaultFluentdConfigReloaderImageRepository}:${DefaultFluentdConfigReloaderImageTag}"]
    pattern: '"(ghcr.io/kube-logging/logging-operator/config-reloader)"'
    kinds: Logging
    has: spec.fluentd
    set: {repository: spec.fluentd.configReloaderImage.repository, tag: spec.fluentd.configReloaderImage.tag}
  - <<: *config-reloader
    kinds: FluentdConfig
    has: ""
    set: {repository: spec.configReloaderImage.repository, tag: spec.configReloaderImage.tag}
  - <<: *config-reloader
    kinds: FluentbitAgent
    has: spec.configHotReload
    set: {repository: spec.configHotReload.image.repository, tag: spec.configHotReload.image.tag}
  - name: node-exporter
    pinned: ["${1}:{version}", "${DefaultFluentdBufferVolumeImageRepository}:${DefaultFluentdBufferVolumeImageTag}"]
    pattern: '"(ghcr.io/kube-logging/logging-operator/node-exporter)"'
    kinds: Logging
    has: spec.fluentd.bufferVolumeMetrics
    set: {repository: spec.fluentd.bufferVolumeImage.repository, tag: spec.fluentd.bufferVolumeImage.tag}
  - name: drain-watch
    pinned: ["${1}:{version}", "${DefaultFluentdDrainWatchImageRepository}:${DefaultFluentdDrainWatchImageTag}"]
    pattern: '"(ghcr.io/kube-logging/logging-operator/fluentd-drain-watch)"'
    kinds: Logging
    when: {spec.fluentd.scaling.drain.enabled: "true"}
    set: {repository: spec.fluentd.scaling.drain.image.repository, tag: spec.fluentd.scaling.drain.image.tag}
  - name: drain-pause
    pinned: ${DefaultFluentdDrainPauseImageRepository}:${DefaultFluentdDrainPauseImageTag}
    kinds: Logging
    when: {spec.fluentd.scaling.drain.enabled: "true"}
    set: {repository: spec.fluentd.scaling.drain.pauseImage.repository, tag: spec.fluentd.scaling.drain.pauseImage.tag}
  - name: volume-mod
    pinned: ${DefaultFluentdVolumeModeImageRepository}:${DefaultFluentdVolumeModeImageTag}
    kinds: Logging
    when: {spec.fluentd.volumeMountChmod: "true"}
    set: {repository: spec.fluentd.volumeModImage.repository, tag: spec.fluentd.volumeModImage.tag}
  - &syslog-ng
    name: syslog-ng
    pinned:
      - ${defaultSyslogngImageRepository}:${defaultSyslogngImageTag}
      - ${syslogngImageRepository}:${syslogngImageTag}
    kinds: Logging
    has: spec.syslogNG
    set: {repository: spec.syslogNG.syslogNGImage.repository, tag: spec.syslogNG.syslogNGImage.tag}
  - <<: *syslog-ng
    kinds: SyslogNGConfig
    has: ""
    set: {repository: spec.syslogNGImage.repository, tag: spec.syslogNGImage.tag}
  - &syslog-ng-reloader
    name: syslog-ng-reloader
    pinned:
      - ${1}:{version}
      - ${defaultConfigReloaderImageRepository}:${defaultConfigReloaderImageTag}
      - ${configReloaderImageRepository}:${configReloaderImageTag}
    pattern: '"(ghcr.io/kube-logging/logging-operator/syslog-ng-reloader)"'
    kinds: Logging
    has: spec.syslogNG
    set: {repository: spec.syslogNG.configReloadImage.repository, tag: spec.syslogNG.configReloadImage.tag}
  - <<: *syslog-ng-reloader
    kinds: SyslogNGConfig
    has: ""
    set: {repository: spec.configReloadImage.repository, tag: spec.configReloadImage.tag}
  - name: syslog-ng-exporter
    pinned:
      - ${defaultPrometheusExporterImageRepository}:${defaultPrometheusExporterImageTag}
      - ${prometheusExporterImageRepository}:${prometheusExporterImageTag}
    kinds: Logging
    has: spec.syslogNG.metrics
    set: {repository: spec.syslogNG.metricsExporterImage.repository, tag: spec.syslogNG.metricsExporterImage.tag}
  - name: event-tailer
    pinned: ${ImageWithTag}
    kinds: EventTailer
    set: {image: spec.containerOverrides.image, repository: spec.image.repository, tag: spec.image.tag}
  - name: host-tailer
    pinned: ${FluentBitImage}
    kinds: HostTailer
    set: {repository: spec.image.repository, tag: spec.image.tag}
