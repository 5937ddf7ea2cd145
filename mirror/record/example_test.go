package record_test

import (
	"fmt"
	"log"

	"github.com/airgap-tools/airgap/mirror/record"
)

func ExampleParse() {
	// This is what 'airgap inspect --json' prints, in short.
	rec, err := record.Parse([]byte(`{
		"format": 1,
		"images": [{
			"ref": "quay.io/acme/api:v3",
			"digest": "sha256:6c3c624b58dbbcd3c0dd82b4c53f04194d1247c6eebdaab7c610cf7d66709b3b",
			"platforms": [{"os": "linux", "architecture": "amd64"}],
			"origins": [{"file": "deploy/api.yaml", "line": 31, "detail": "container \"api\""}]
		}]
	}`))
	if err != nil {
		log.Fatal(err)
	}
	for _, image := range rec.Images {
		fmt.Println(image.Ref, "for", record.JoinPlatforms(image.Platforms))
		fmt.Println("needed by", image.Origins[0])
	}
	// Output:
	// quay.io/acme/api:v3 for linux/amd64
	// needed by deploy/api.yaml:31 (container "api")
}

func ExamplePlatform_Matches() {
	node, err := record.ParsePlatform("aarch64")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(node)
	fmt.Println(node.Matches(record.Platform{OS: "linux", Architecture: "arm64", Variant: "v8"}))
	fmt.Println(node.Matches(record.Platform{OS: "linux", Architecture: "arm64", Variant: "v9"}))
	// Output:
	// linux/arm64
	// true
	// false
}
