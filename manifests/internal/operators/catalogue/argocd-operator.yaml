title: the Argo CD operator
source: argoproj-labs/argocd-operator
read: [common/defaults.go, common/keys.go, controllers/argocd/image_updater.go, "controllers/argocdagent/*deployment.go"]
runs: argocd-operator
groups: argoproj.io
images:
  - name: argocd
    pinned: ${ArgoCDDefaultArgoImage}:${ArgoCDDefaultArgoVersion}
    kinds: ArgoCD
    set: {image: $ARGOCD_IMAGE, repository: spec.image, tag: spec.version}
  - name: redis
    pinned: ${ArgoCDDefaultRedisImage}:${ArgoCDDefaultRedisVersion}
    kinds: ArgoCD
    when: {spec.ha.enabled: ["", "false"]}
    set: {image: $ARGOCD_REDIS_IMAGE, repository: spec.redis.image, tag: spec.redis.version}
  - name: redis-ha
    pinned: ${ArgoCDDefaultRedisImage}:${ArgoCDDefaultRedisVersionHA}
    kinds: ArgoCD
    when: {spec.ha.enabled: "true"}
    set: {image: $ARGOCD_REDIS_HA_IMAGE, repository: spec.redis.image, tag: spec.redis.version}
  - name: haproxy
    pinned: ${ArgoCDDefaultRedisHAProxyImage}:${ArgoCDDefaultRedisHAProxyVersion}
    kinds: ArgoCD
    when: {spec.ha.enabled: "true"}
    set: {image: $ARGOCD_REDIS_HA_PROXY_IMAGE, repository: spec.ha.redisProxyImage, tag: spec.ha.redisProxyVersion}
  - name: dex
    pinned: ${ArgoCDDefaultDexImage}:${ArgoCDDefaultDexVersion}
    kinds: ArgoCD
    when: {spec.sso.provider: dex}
    set: {image: $ARGOCD_DEX_IMAGE, repository: spec.sso.dex.image, tag: spec.sso.dex.version}
  - name: keycloak
    pinned: ${ArgoCDKeycloakImage}:${ArgoCDKeycloakVersion}
    kinds: ArgoCD
    when: {spec.sso.provider: keycloak}
    set: {image: $ARGOCD_KEYCLOAK_IMAGE, repository: spec.sso.keycloak.image, tag: spec.sso.keycloak.version}
  - name: extension-installer
    pinned: ${ArgoCDExtensionInstallerImage}
    kinds: ArgoCD
    when: {spec.server.enableRolloutsUI: "true"}
    set: {image: $ARGOCD_EXTENSION_IMAGE}
  - name: image-updater
    pinned: ${DefaultImageUpdaterImage}:${DefaultImageUpdaterTag}
    kinds: ArgoCD
    when: {spec.imageUpdater.enabled: "true"}
    set: {image: $ARGOCD_IMAGE_UPDATER_IMAGE}
  - name: principal
    pinned: ${ArgoCDAgentPrincipalDefaultImageName}
    kinds: ArgoCD
    when: {spec.argoCDAgent.principal.enabled: "true"}
    set: {image: [spec.argoCDAgent.principal.image, $ARGOCD_PRINCIPAL_IMAGE]}
  - name: agent
    pinned: ${ArgoCDAgentAgentDefaultImageName}
    kinds: ArgoCD
    when: {spec.argoCDAgent.agent.enabled: "true"}
    set: {image: [spec.argoCDAgent.agent.image, $ARGOCD_AGENT_IMAGE]}
  - name: export
    pinned: ${ArgoCDDefaultExportJobImage}:${ArgoCDDefaultExportJobVersion}
    kinds: ArgoCDExport
    set: {repository: spec.image, tag: spec.version}
