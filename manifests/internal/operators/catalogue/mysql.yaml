title: the MySQL operator
source: mysql/mysql-operator
read: mysqloperator/controller/config.py
tags: '(\d+\.\d+\.\d+-\d+\.\d+\.\d+)'
runs: [mysql/community-operator, mysql/mysql-operator]
groups: mysql.oracle.com
unfollowed: spec.edition=enterprise
images:
  - name: server
    pinned: container-registry.oracle.com/mysql/community-server:${DEFAULT_VERSION_TAG}
    kinds: InnoDBCluster
    set: {tag: spec.version, prefix: &prefix [spec.imageRepository, $MYSQL_OPERATOR_DEFAULT_REPOSITORY]}
  - name: router
    pinned: container-registry.oracle.com/mysql/community-router:${DEFAULT_VERSION_TAG}
    kinds: InnoDBCluster
    set: {tag: [spec.router.version, spec.version], prefix: *prefix}
  - name: sidecar
    pinned: container-registry.oracle.com/mysql/community-operator:${DEFAULT_OPERATOR_VERSION_TAG}
    kinds: InnoDBCluster
    set: {prefix: *prefix}
