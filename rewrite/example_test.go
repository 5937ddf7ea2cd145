package rewrite_test

import (
	"context"
	"fmt"
	"log"
	"path/filepath"
	"strings"

	"github.com/airgap-tools/airgap/manifests"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
	"github.com/airgap-tools/airgap/rewrite"
)

func ExampleApplyInputs() {
	const pod = `kind: Pod
spec:
  containers:
  - image: nginx:1.27 # comments stay
`
	ctx := context.Background()
	mapping, err := ref.NewMapping("reg.site:5000/k8s", ref.LayoutHost)
	if err != nil {
		log.Fatal(err)
	}
	scanned, err := manifests.Scan(ctx, manifests.Options{
		Paths:   []string{"-"},
		Stdin:   strings.NewReader(pod),
		Mapping: mapping,
	})
	if err != nil {
		log.Fatal(err)
	}
	// The zero Output writes nothing, and returns the one file.
	report, err := rewrite.ApplyInputs(ctx, scanned, rewrite.Options{Mapping: mapping}, rewrite.Output{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(report.Content)
	// Output:
	// kind: Pod
	// spec:
	//   containers:
	//   - image: reg.site:5000/k8s/docker.io/library/nginx:1.27 # comments stay
}

func ExampleConfigureNode() {
	mapping, err := ref.NewMapping("reg.site:5000/k8s", ref.LayoutHost)
	if err != nil {
		log.Fatal(err)
	}
	// A bundle's record comes from mirror.ReadRecord.
	pause := ref.Ref{Host: "registry.k8s.io", Path: "pause", Tag: "3.10"}
	bundle := &record.Record{Images: []record.Image{{Need: record.Need{Ref: pause}}}}

	config, err := rewrite.ConfigureNode(context.Background(), rewrite.NodeOptions{
		Runtime:    "containerd@2.0",
		Mapping:    mapping,
		Bundles:    record.Set{bundle},
		PauseImage: pause,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, change := range config.Changes {
		fmt.Println(filepath.ToSlash(change.Path))
	}
	fmt.Println(config.Pause, config.Action)
	// Output:
	// /etc/containerd/config.toml
	// /etc/containerd/certs.d/reg.site:5000/hosts.toml
	// /etc/containerd/certs.d/registry.k8s.io/hosts.toml
	// reg.site:5000/k8s/registry.k8s.io/pause:3.10 restart
}
