# AWX's version is a build argument of the operator's image, so the source does not hold it.
title: the AWX operator
source: ansible/awx-operator
read: [roles/installer/defaults/main.yml, "roles/installer/tasks/*.yml"]
runs: awx-operator
groups: awx.ansible.com
images:
  - name: awx
    default: quay.io/ansible/awx
    kinds: AWX
    set: {image: $RELATED_IMAGE_AWX, repository: spec.image, tag: [spec.image_version, $DEFAULT_AWX_VERSION]}
  - name: control-plane-ee
    default: quay.io/ansible/awx-ee
    kinds: AWX
    set: {image: [spec.control_plane_ee_image, $RELATED_IMAGE_CONTROL_PLANE_EE], tag: $DEFAULT_AWX_VERSION}
  - name: job-ee
    default: quay.io/ansible/awx-ee:latest
    kinds: AWX
    set: {image: spec.ee_images.*.image}
  - name: redis
    pinned: ${_redis_image}:${_redis_image_version}
    kinds: AWX
    set: {image: $RELATED_IMAGE_AWX_REDIS, repository: spec.redis_image, tag: spec.redis_image_version}
  - name: postgres
    pinned: ${_postgres_image}:${_postgres_image_version}
    kinds: AWX
    set: {image: $RELATED_IMAGE_AWX_POSTGRES, repository: spec.postgres_image, tag: spec.postgres_image_version}
  - name: init-projects
    pinned: ${_init_projects_container_image}
    kinds: AWX
    when: {spec.projects_persistence: "true"}
    set: {image: [spec.init_projects_container_image, $RELATED_IMAGE_AWX_INIT_PROJECTS_CONTAINER]}
