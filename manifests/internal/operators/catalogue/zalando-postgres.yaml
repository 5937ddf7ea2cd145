title: Zalando's Postgres operator
source: zalando/postgres-operator
read: pkg/util/config/config.go
runs: [zalando/postgres-operator, acid/postgres-operator]
groups: acid.zalan.do
images:
  - name: spilo
    pinned: ${1}
    pattern: 'name:"docker_image" default:"([^"]+)"'
    kinds: postgresql
    set: {image: [spec.dockerImage, "OperatorConfiguration:configuration.docker_image", "ConfigMap:data.docker_image"]}
  - name: pgbouncer
    pinned: ${1}
    pattern: 'name:"connection_pooler_image" default:"([^"]+)"'
    kinds: postgresql
    when: {spec.enableConnectionPooler: "true"}
    set:
      image:
        - spec.connectionPooler.dockerImage
        - OperatorConfiguration:configuration.connection_pooler.connection_pooler_image
        - ConfigMap:data.connection_pooler_image
  - name: logical-backup
    pinned: ${1}
    pattern: 'name:"logical_backup_docker_image" default:"([^"]+)"'
    kinds: postgresql
    when: {spec.enableLogicalBackup: "true"}
    set:
      image:
        - OperatorConfiguration:configuration.logical_backup.logical_backup_docker_image
        - ConfigMap:data.logical_backup_docker_image
