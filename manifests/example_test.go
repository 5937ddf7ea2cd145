package manifests_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/ref"
)

const pod = `apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: nginx:1.27 # stable
`

func ExampleScan() {
	result, err := manifests.Scan(context.Background(), manifests.Options{
		Paths:    []string{"-"},
		Stdin:    strings.NewReader(pod),
		Runtimes: []string{"containerd@1.7.27"},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, need := range result.Needs() {
		fmt.Println(need.Ref, "for", need.Origins[0])
	}
	// Output:
	// docker.io/library/nginx:1.27 for stdin:8 (container "web")
	// registry.k8s.io/pause:3.8 for --runtime containerd@1.7.27 (built into containerd 1.7.27)
}

func ExampleResult_Repoint() {
	ctx := context.Background()
	result, err := manifests.Scan(ctx, manifests.Options{Paths: []string{"-"}, Stdin: strings.NewReader(pod)})
	if err != nil {
		log.Fatal(err)
	}
	target := ref.Ref{Host: "reg.site:5000", Path: "nginx", Tag: "1.27"}
	plan := manifests.Plan{Targets: map[*manifests.Finding]ref.Ref{result.Findings[0]: target}}
	repointed, err := result.Repoint(ctx, plan)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(repointed.Files[0].New))
	// Output:
	// apiVersion: v1
	// kind: Pod
	// metadata:
	//   name: web
	// spec:
	//   containers:
	//     - name: web
	//       image: reg.site:5000/nginx:1.27 # stable
}
