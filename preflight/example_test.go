package preflight_test

import (
	"context"
	"fmt"
	"log"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/preflight"
)

// Before a bundle crosses the gap, see that it has every image for the cluster's nodes.
func ExampleCheck() {
	ctx := context.Background()
	scanned, err := manifests.Scan(ctx, manifests.Options{Images: []string{"quay.io/acme/api:1", "quay.io/acme/web:1"}})
	if err != nil {
		log.Fatal(err)
	}
	// mirror.ReadRecord reads this from a bundle.
	bundle := &record.Record{Images: []record.Image{{
		Need:      record.Need{Ref: ref.Ref{Host: "quay.io", Path: "acme/api", Tag: "1"}},
		Platforms: []record.Platform{{OS: "linux", Architecture: "amd64"}},
	}}}

	report, err := preflight.Check(ctx, scanned, preflight.Options{
		Bundles:   record.Set{bundle},
		Platforms: []record.Platform{{OS: "linux", Architecture: "arm64"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, problem := range report.Problems {
		fmt.Printf("%s: %s\n", problem.Image, problem.Message)
	}
	// Output:
	// quay.io/acme/api:1: it is needed on linux/arm64 nodes, and the image has only linux/amd64
	// quay.io/acme/web:1: the bundle lacks this image
}

// Examine a copy of a node's files. This one has a backup among its static pods, and its pause image is still
// on the internet.
func ExampleCheckNode() {
	report, err := preflight.CheckNode(context.Background(), preflight.NodeOptions{
		Root:    "testdata/node",
		Runtime: "crio@1.30",
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, problem := range report.Problems {
		fmt.Printf("%s\n  %s\n", problem.Code, problem.Fix)
	}
	// Output:
	// pause-unreachable
	//   run 'airgap config crio --registry R --bundle FILE --root /', then reload or restart the runtime
	// backup-file
	//   move it out of /etc/kubernetes/manifests
}

func ExampleDoctor() {
	report := preflight.Doctor(preflight.Log{
		Name: "events",
		Text: `Warning Failed 2m kubelet Failed to pull image "reg.site:5000/acme/api:1": manifest unknown`,
	})
	for _, problem := range report.Problems {
		fmt.Printf("%s: %s\n", problem.Code, problem.Message)
	}
	fmt.Println(report.FailedImages())
	// Output:
	// image-missing: the registry or its mirror lacks reg.site:5000/acme/api:1
	// [reg.site:5000/acme/api:1]
}
