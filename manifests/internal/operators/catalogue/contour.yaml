title: Contour's gateway provisioner
source: projectcontour/contour
read: cmd/contour/gatewayprovisioner.go
runs: projectcontour/contour
command: gateway-provisioner
images:
  - {name: contour, pinned: "${contourImage}", always: true, set: {image: --contour-image}}
  - {name: envoy, pinned: "${envoyImage}", always: true, set: {image: --envoy-image}}
