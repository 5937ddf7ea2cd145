title: KubeVirt
source: kubevirt/kubevirt
read: [pkg/virt-operator/util/config.go, pkg/virt-operator/resource/generate/components]
runs: virt-operator
groups: kubevirt.io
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
  - name: pr-helper
    default: "{beside}/pr-helper:v{version}"
    kinds: KubeVirt
    has: spec.configuration.developerConfiguration.featureGates.[PersistentReservation]
    set: {image: $PR_HELPER_IMAGE}
  - name: sidecar-shim
    default: "{beside}/sidecar-shim:v{version}"
    releases: ">=1.1"
    kinds: KubeVirt
    has: spec.configuration.developerConfiguration.featureGates.[Sidecar]
    set: {image: $SIDECAR_SHIM_IMAGE}
