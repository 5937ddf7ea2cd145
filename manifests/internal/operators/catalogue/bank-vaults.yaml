title: the Vault operator
source: bank-vaults/vault-operator
read: [pkg/apis/vault/v1alpha1/vault_types.go, cmd/main.go]
runs: bank-vaults/vault-operator
groups: vault.banzaicloud.com
images:
  - {name: vault, default: "hashicorp/vault:latest", kinds: Vault, set: {image: spec.image}}
  - name: bank-vaults
    default: ghcr.io/bank-vaults/bank-vaults:latest
    kinds: Vault
    set: {image: [spec.bankVaultsImage, $BANK_VAULTS_IMAGE]}
  - name: statsd
    default: prom/statsd-exporter:latest
    kinds: Vault
    when: {spec.statsdDisabled: ["", "false"]}
    set: {image: spec.statsdImage}
  - name: fluentd
    default: fluent/fluentd:edge
    kinds: Vault
    when: {spec.fluentdEnabled: "true"}
    set: {image: spec.fluentdImage}
  - name: velero-fsfreeze
    default: ubuntu:bionic
    kinds: Vault
    when: {spec.veleroEnabled: "true"}
    set: {image: spec.veleroFsfreezeImage}
