title: the MinIO operator
source: minio/operator
read: [pkg/apis/minio.min.io/v2/constants.go, pkg/resources/statefulsets/minio-sidecar.go]
runs: minio/operator
chart: tenant
groups: minio.min.io
images:
  - {name: minio, pinned: "${DefaultMinIOImage}", kinds: Tenant, set: {image: [spec.image, $TENANT_MINIO_IMAGE]}}
  - name: kes
    pinned: ${DefaultKESImage}
    kinds: Tenant
    has: spec.kes
    set: {image: [spec.kes.image, $TENANT_KES_IMAGE]}
  - name: sidecar
    pinned: ${DefaultSidecarImage}
    releases: ">=6"
    kinds: Tenant
    set: {image: $OPERATOR_SIDECAR_IMAGE}
