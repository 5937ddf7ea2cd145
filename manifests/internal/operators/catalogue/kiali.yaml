# The operator refuses an image in the resource unless it is told to allow that, so a rewrite sets the variable.
title: the Kiali operator
source: kiali/kiali-operator
read: [playbooks/kiali-default-supported-images.yml, playbooks/ossmconsole-default-supported-images.yml, playbooks/kiali-deploy.yml]
runs: kiali-operator
groups: kiali.io
blank: operator_version
unfollowed: [spec.version=v*, spec.deployment.image_digest]
images:
  - name: kiali
    default: quay.io/kiali/kiali:v{version}
    kinds: Kiali
    set:
      image: $RELATED_IMAGE_kiali_default
      repository: spec.deployment.image_name
      tag: spec.deployment.image_version
  - name: ossmconsole
    default: quay.io/kiali/ossmconsole:v{version}
    kinds: OSSMConsole
    set:
      image: $RELATED_IMAGE_ossmconsole_default
      repository: spec.deployment.imageName
      tag: spec.deployment.imageVersion
