title: KubeVirt
source: kubevirt/kubevirt
read:
  - pkg/virt-operator/util/config.go
  - pkg/virt-operator/resource/generate/components/data/virt-template/install-virt-operator.yaml
runs: virt-operator
groups: kubevirt.io
single: true
unfollowed: [spec.imageRegistry, spec.imageTag]
images:
  - names: [api, controller, handler, launcher, exportproxy, exportserver]
    default: "{beside}/virt-{name}:v{version}"
    kinds: KubeVirt
    set: {image: "$VIRT_{NAME}_IMAGE"}
  - name: synchronization-controller
    default: "{beside}/virt-synchronization-controller:v{version}"
    releases: ">=1.6"
    kinds: KubeVirt
    has: spec.configuration.developerConfiguration.featureGates.[DecentralizedLiveMigration]
    set: {image: $VIRT_SYNCHRONIZATIONCONTROLLER_IMAGE}
  - &pr-helper
    name: pr-helper
    default: "{beside}/pr-helper:v{version}"
    kinds: KubeVirt
    has: spec.configuration.developerConfiguration.featureGates.[PersistentReservation]
    set: {image: $PR_HELPER_IMAGE}
  - {<<: *pr-helper, has: "", when: {spec.configuration.persistentReservationConfiguration.enabled: "true"}}
  - name: sidecar-shim
    default: "{beside}/sidecar-shim:v{version}"
    releases: ">=1.1"
    kinds: KubeVirt
    has: spec.configuration.developerConfiguration.featureGates.[Sidecar]
    set: {image: $SIDECAR_SHIM_IMAGE}
  # virtctl starts this one.
  - {name: libguestfs-tools, default: "{beside}/libguestfs-tools:v{version}", set: {image: $GS_IMAGE}}
  - names: [virt-template-apiserver, virt-template-controller]
    pinned: ${1}
    pattern: 'image: (\S+/{name}:\S+)'
    releases: ">=1.8"
    kinds: KubeVirt
    when: {spec.configuration.virtTemplateDeployment.enabled: ["", "true"]}
    set: {image: "${NAME}_IMAGE"}
