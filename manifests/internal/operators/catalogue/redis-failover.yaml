title: Spotahome's Redis operator
source: spotahome/redis-operator
read: api/redisfailover/v1/defaults.go
runs: spotahome/redis-operator
groups: databases.spotahome.com
images:
  - names: [redis, sentinel]
    pinned: ${defaultImage}
    kinds: RedisFailover
    set: {image: "spec.{name}.image"}
  - name: redis-exporter
    pinned: ${defaultExporterImage}
    kinds: RedisFailover
    when: {spec.redis.exporter.enabled: "true"}
    set: {image: spec.redis.exporter.image}
  - name: sentinel-exporter
    pinned: ${defaultSentinelExporterImage}
    kinds: RedisFailover
    when: {spec.sentinel.exporter.enabled: "true"}
    set: {image: spec.sentinel.exporter.image}
