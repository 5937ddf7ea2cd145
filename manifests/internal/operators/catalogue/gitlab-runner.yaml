# The helper has a tag for each architecture. This one is the default, unless a job's node selector says otherwise.
title: GitLab Runner
source: gitlabhq/gitlab-runner
read: [helpers/container/helperimage/info.go, helpers/container/helperimage/linux_info.go, common/config.go]
runs: [gitlab-org/gitlab-runner, gitlab/gitlab-runner]
images:
  - name: helper
    default: registry.gitlab.com/gitlab-org/gitlab-runner/gitlab-runner-helper:x86_64-v{version}
    always: true
    set: {image: $KUBERNETES_HELPER_IMAGE}
    inConfig: true
