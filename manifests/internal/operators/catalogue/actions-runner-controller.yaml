title: the Actions runner controller
source: actions/actions-runner-controller
read: main.go
runs: [summerwind/actions-runner-controller, actions-runner-controller/actions-runner-controller]
groups: actions.summerwind.dev
images:
  - name: runner
    default: summerwind/actions-runner:latest
    kinds: RunnerDeployment
    set: {image: [spec.template.spec.image, --runner-image]}
  - name: docker
    default: docker:dind
    kinds: RunnerDeployment
    set: {image: --docker-image}
