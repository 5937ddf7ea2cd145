title: the VictoriaMetrics operator
source: VictoriaMetrics/operator
read: [docs/env.md, docs/vars.md, vars.md, internal/config/config.go]
runs: victoriametrics/operator
groups: operator.victoriametrics.com
unfollowed:
  - $VM_CONTAINERREGISTRY
  - $VM_METRICS_VERSION
  - $VM_LOGS_VERSION
  - $VM_TRACES_VERSION
  - $VM_ANOMALY_VERSION
images:
  - &single
    names: [vmsingle]
    pinned: ${VM_{NAME}DEFAULT_IMAGE}:${VM_{NAME}DEFAULT_VERSION}
    kinds: VMSingle
    set:
      repository: [spec.image.repository, "$VM_{NAME}DEFAULT_IMAGE"]
      tag: [spec.image.tag, spec.componentVersion, "$VM_{NAME}DEFAULT_VERSION"]
  - {<<: *single, names: [vmagent], kinds: VMAgent}
  - {<<: *single, names: [vmalert], kinds: VMAlert}
  - {<<: *single, names: [vmauth], kinds: VMAuth}
  - {<<: *single, names: [vmanomaly], kinds: VMAnomaly}
  - {<<: *single, names: [vlogs], kinds: VLogs}
  - {<<: *single, names: [vlsingle], kinds: VLSingle}
  - {<<: *single, names: [vlagent], kinds: VLAgent}
  - {<<: *single, names: [vtsingle], kinds: VTSingle}
  - names: [vmselect, vminsert, vmstorage]
    pinned: ${VM_VMCLUSTERDEFAULT_{NAME}DEFAULT_IMAGE}:${VM_VMCLUSTERDEFAULT_{NAME}DEFAULT_VERSION}
    kinds: VMCluster
    has: spec.{name}
    set:
      repository: ["spec.{name}.image.repository", "$VM_VMCLUSTERDEFAULT_{NAME}DEFAULT_IMAGE"]
      tag: ["spec.{name}.image.tag", "spec.{name}.componentVersion", spec.clusterVersion, "$VM_VMCLUSTERDEFAULT_{NAME}DEFAULT_VERSION"]
  - names: [vlselect, vlinsert, vlstorage]
    pinned: ${VM_VLCLUSTERDEFAULT_{NAME}DEFAULT_IMAGE}:${VM_VLCLUSTERDEFAULT_{NAME}DEFAULT_VERSION}
    kinds: VLCluster
    has: spec.{name}
    set:
      repository: ["spec.{name}.image.repository", "$VM_VLCLUSTERDEFAULT_{NAME}DEFAULT_IMAGE"]
      tag: ["spec.{name}.image.tag", "spec.{name}.componentVersion", spec.clusterVersion, "$VM_VLCLUSTERDEFAULT_{NAME}DEFAULT_VERSION"]
  - names: [select, insert, storage]
    pinned: ${VM_VTCLUSTERDEFAULT_{NAME}_IMAGE}:${VM_VTCLUSTERDEFAULT_{NAME}_VERSION}
    kinds: VTCluster
    has: spec.{name}
    set:
      repository: ["spec.{name}.image.repository", "$VM_VTCLUSTERDEFAULT_{NAME}_IMAGE"]
      tag: ["spec.{name}.image.tag", "spec.{name}.componentVersion", spec.clusterVersion, "$VM_VTCLUSTERDEFAULT_{NAME}_VERSION"]
  - name: load-balancer
    pinned: ${VM_VMAUTHDEFAULT_IMAGE}:${VM_VMAUTHDEFAULT_VERSION}
    kinds: [VMCluster, VLCluster, VTCluster]
    when: {spec.requestsLoadBalancer.enabled: "true"}
    set:
      repository: [spec.requestsLoadBalancer.spec.image.repository, $VM_VMAUTHDEFAULT_IMAGE]
      tag: [spec.requestsLoadBalancer.spec.image.tag, $VM_VMAUTHDEFAULT_VERSION]
  - name: alertmanager
    pinned: ${VM_VMALERTMANAGER_ALERTMANAGERDEFAULTBASEIMAGE}:${VM_VMALERTMANAGER_ALERTMANAGERVERSION}
    kinds: VMAlertmanager
    set:
      repository: [spec.image.repository, $VM_VMALERTMANAGER_ALERTMANAGERDEFAULTBASEIMAGE]
      tag: [spec.image.tag, spec.componentVersion, $VM_VMALERTMANAGER_ALERTMANAGERVERSION]
  - &backup
    name: vmbackupmanager
    pinned: ${VM_VMBACKUP_IMAGE}:${VM_VMBACKUP_VERSION}
    kinds: VMSingle
    has: spec.vmBackup
    set:
      repository: [spec.vmBackup.image.repository, $VM_VMBACKUP_IMAGE]
      tag: [spec.vmBackup.image.tag, $VM_VMBACKUP_VERSION]
  - <<: *backup
    kinds: VMCluster
    has: spec.vmstorage.vmBackup
    set:
      repository: [spec.vmstorage.vmBackup.image.repository, $VM_VMBACKUP_IMAGE]
      tag: [spec.vmstorage.vmBackup.image.tag, $VM_VMBACKUP_VERSION]
  - name: config-reloader
    pinned: ["${VM_CONFIG_RELOADER_IMAGE}", "${VM_CUSTOMCONFIGRELOADERIMAGE}"]
    kinds: [VMAgent, VMAlert, VMAlertmanager, VMAuth]
    set:
      image: [spec.configReloaderImage, spec.configReloaderImageTag, $VM_CONFIG_RELOADER_IMAGE, $VM_CUSTOMCONFIGRELOADERIMAGE]
  # Before 0.64, the operator uses other projects' reloaders unless it is told to use its own.
  - &reloader
    name: vmagent-reloader
    pinned: ${VM_VMAGENTDEFAULT_CONFIGRELOADIMAGE}
    releases: "<0.64"
    kinds: VMAgent
    set: {image: [spec.configReloaderImageTag, $VM_VMAGENTDEFAULT_CONFIGRELOADIMAGE]}
  - <<: *reloader
    name: vmalert-reloader
    pinned: ${VM_VMALERTDEFAULT_CONFIGRELOADIMAGE}
    kinds: VMAlert
    set: {image: [spec.configReloaderImageTag, $VM_VMALERTDEFAULT_CONFIGRELOADIMAGE]}
  - <<: *reloader
    name: vmauth-reloader
    pinned: ${VM_VMAUTHDEFAULT_CONFIGRELOADIMAGE}
    kinds: VMAuth
    set: {image: [spec.configReloaderImageTag, $VM_VMAUTHDEFAULT_CONFIGRELOADIMAGE]}
  - <<: *reloader
    name: alertmanager-reloader
    pinned: ${VM_VMALERTMANAGER_CONFIGRELOADERIMAGE}
    kinds: VMAlertmanager
    set: {image: [spec.configReloaderImageTag, $VM_VMALERTMANAGER_CONFIGRELOADERIMAGE]}
