title: CloudNativePG
source: cloudnative-pg/cloudnative-pg
read: [pkg/versions/versions.go, pkg/specs/pgbouncer/deployments.go, internal/configuration/configuration.go]
runs: cloudnative-pg/cloudnative-pg
groups: postgresql.cnpg.io
configMap: cnpg-controller-manager-config
refers: [spec.imageCatalogRef, spec.pgbouncer.imageCatalogRef]
images:
  - name: postgresql
    pinned: ${DefaultImageName}
    kinds: Cluster
    when: {spec.imageCatalogRef.name: ""}
    set: {image: [spec.imageName, $POSTGRES_IMAGE_NAME]}
  - name: pgbouncer
    pinned: ${DefaultPgbouncerImage}
    kinds: Pooler
    when: {spec.pgbouncer.image: "", spec.pgbouncer.imageCatalogRef.name: ""}
    set: {image: ["spec.template.spec.containers.[pgbouncer].image", $PGBOUNCER_IMAGE_NAME]}
