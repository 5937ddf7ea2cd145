title: the Vitess operator
source: planetscale/vitess-operator
read: [pkg/apis/planetscale/v2/defaults.go, pkg/operator/environment]
runs: vitess-operator
groups: planetscale.com
images:
  - names: [vtctld, vtgate, vttablet, vtbackup, vtorc]
    pinned: ${defaultVitessLiteImage}
    kinds: VitessCluster
    set: {image: "spec.images.{name}"}
  - name: mysqld
    pinned: ["${defaultMySQLImage}", "${defaultVitessLiteImage}"]
    kinds: VitessCluster
    set: {image: [spec.images.mysqld.mysql80Compatible, spec.images.mysqld.*]}
  - name: mysqld-exporter
    pinned: ${MysqldExporter}
    kinds: VitessCluster
    set: {image: [spec.images.mysqldExporter, --default_mysqld_exporter_image]}
  - name: etcd
    pinned: ${DefaultEtcdImage}
    kinds: VitessCluster
    when: {spec.globalLockserver.external.address: ""}
    set: {image: [spec.globalLockserver.etcd.image, --default_etcd_image]}
