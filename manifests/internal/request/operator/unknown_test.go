package operator_test

import (
	"testing"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
)

func roleFor(resources string) string {
	return `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: manager}
rules:
  - {apiGroups: [apps], resources: [` + resources + `], verbs: [get, create]}
  - {apiGroups: [acme.io], resources: [queues/status], verbs: [update]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: manager}
roleRef: {kind: ClusterRole, name: manager}
subjects: [{kind: ServiceAccount, name: default}]`
}

func definitionWith(spec string) string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.acme.io}
spec:
  names: {kind: Queue}
  versions: [{schema: {openAPIV3Schema: {properties: {spec: ` + spec + `}}}}]`
}

func TestUnknownOperator(t *testing.T) {
	const image = "acme.io/queue-operator:1.0"
	workload := deployment(image)
	role := roleFor("statefulsets")
	optional := definitionWith("{properties: {image: {type: string}}}")
	for name, test := range map[string]struct {
		documents []string
		isGap     bool
	}{
		"an image may be left out": {[]string{workload, role, optional}, true},
		"no image can be named":    {[]string{workload, role, definitionWith("{properties: {size: {}}}")}, true},

		"it creates no workload": {[]string{workload, roleFor("controllerrevisions"), optional}, false},
		"it has no resources":    {[]string{workload, role}, false},
		"the image must be named": {
			[]string{workload, role, definitionWith("{required: [image], properties: {image: {}}}")}, false,
		},
		"it runs the user's containers": {
			[]string{workload, role, definitionWith("{properties: {image: {}, terminationMessagePath: {}}}")}, false,
		},
		"a variable names the image": {
			[]string{deployment(image, "env: [{name: QUEUE_IMAGE, value: 'acme.io/queue:2'}]"), role, optional}, false,
		},
		"it borrows the account of one that is given the image": {
			[]string{workload, deployment(image, "args: [--queue-image=acme.io/queue:2]"), role, optional}, false,
		},
		"a resource names the image": {
			[]string{workload, role, optional, resource("acme.io/v1", "Queue", "{image: 'acme.io/queue:2'}")}, false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			result := scan(t, manifests.Options{}, test.documents...)
			if test.isGap {
				result.WantGap(record.GapOperatorImages, "starts pods for its resources, such as Queue")
			} else {
				result.WantNoGap()
			}
		})
	}
}
