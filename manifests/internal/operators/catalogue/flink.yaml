title: the Flink operator
source: apache/flink-kubernetes-operator
read: flink-kubernetes-operator/src/main/java/org/apache/flink/kubernetes/operator/config/FlinkConfigBuilder.java
runs: flink-kubernetes-operator
groups: flink.apache.org
images:
  # With no image in the resource, the Flink library within the operator chooses the tag.
  - {name: flink, default: flink, kinds: FlinkDeployment, set: {image: spec.image}}
