title: the RabbitMQ operator
source: rabbitmq/cluster-operator
read: [main.go, cmd/main.go]
runs: [rabbitmqoperator/cluster-operator, rabbitmq/cluster-operator]
groups: rabbitmq.com
images:
  - name: rabbitmq
    pinned: ${defaultRabbitmqImage}
    kinds: RabbitmqCluster
    set: {image: [spec.image, $DEFAULT_RABBITMQ_IMAGE]}
  - name: credential-updater
    pinned: ${defaultUserUpdaterImage}
    kinds: RabbitmqCluster
    has: spec.secretBackend.vault.defaultUserPath
    set: {image: [spec.secretBackend.vault.defaultUserUpdaterImage, $DEFAULT_USER_UPDATER_IMAGE]}
