# In a real platform, this is the manifest that the network plugin publishes.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: network
  namespace: kube-system
spec:
  selector:
    matchLabels: {app: network}
  template:
    metadata:
      labels: {app: network}
    spec:
      hostNetwork: true
      initContainers:
        - name: install
          image: quay.io/acme/network-cni:v3.1.0
      containers:
        - name: node
          image: quay.io/acme/network-node:v3.1.0
