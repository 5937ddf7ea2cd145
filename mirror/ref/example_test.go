package ref_test

import (
	"fmt"
	"log"

	"github.com/airgap-tools/airgap/mirror/ref"
)

func ExampleParse() {
	image, err := ref.Parse("nginx")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(image)
	// Output: docker.io/library/nginx:latest
}

func ExampleMapping_Target() {
	mapping, err := ref.NewMapping("reg.site:5000/k8s", ref.LayoutHost, "docker.io/library=hub")
	if err != nil {
		log.Fatal(err)
	}
	for _, source := range []ref.Ref{
		{Host: "quay.io", Path: "acme/api", Tag: "v3"},
		{Host: "docker.io", Path: "library/nginx", Tag: "1.27"},
	} {
		target, err := mapping.Target(source)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(target)
	}
	// Output:
	// reg.site:5000/k8s/quay.io/acme/api:v3
	// reg.site:5000/k8s/hub/nginx:1.27
}
