package mirror_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror"
	"github.com/airgap-tools/airgap/mirror/record"
	"github.com/airgap-tools/airgap/mirror/ref"
)

// An image crosses the gap in a bundle.
func Example() {
	ctx := context.Background()
	upstream, site, folder, cleanUp := startRegistries()
	defer cleanUp()
	file := filepath.Join(folder, "site.tar")

	// On the connected side.
	client, err := mirror.NewClient(mirror.ClientOptions{SourceMirrors: []string{"*=" + upstream}, Isolated: true})
	if err != nil {
		log.Fatal(err)
	}
	image := ref.Ref{Host: "quay.io", Path: "acme/api", Tag: "v1"}
	written, err := mirror.Write(ctx, client, mirror.WriteOptions{Output: file, Needs: []record.Need{{Ref: image}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("bundled", written.Images[0].Ref, "for", written.Images[0].Platforms)

	// In the site.
	bundle, err := mirror.Open(file)
	if err != nil {
		log.Fatal(err)
	}
	defer bundle.Close()
	mapping, err := ref.NewMapping(site, ref.LayoutHost)
	if err != nil {
		log.Fatal(err)
	}
	loaded, err := mirror.Load(ctx, client, []*mirror.Bundle{bundle}, mirror.LoadOptions{Mapping: mapping})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("uploaded", loaded.Blobs, "blobs")
	// Output:
	// bundled quay.io/acme/api:v1 for [linux/amd64]
	// uploaded 2 blobs
}

// startRegistries runs a stand-in for quay.io that has acme/api:v1, and an empty registry.
func startRegistries() (upstreamHost, siteHost, folder string, cleanUp func()) {
	upstream := must(registrytest.Start(registrytest.Options{}))
	must(upstream.Seed("quay.io/acme/api:v1", registrytest.Image{}))
	site := must(registrytest.Start(registrytest.Options{}))
	folder = must(os.MkdirTemp("", "example"))
	return upstream.Host, site.Host, folder, func() {
		upstream.Close()
		site.Close()
		os.RemoveAll(folder)
	}
}

func ExampleVerify() {
	trusted := mirror.OpenOptions{KeyFiles: []string{"testdata/format-1.pub"}}
	bundles, err := mirror.OpenAll([]string{"testdata/format-1.tar"}, trusted)
	if err != nil {
		log.Fatal(err)
	}
	defer bundles[0].Close()

	report, err := mirror.Verify(context.Background(), bundles, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, verdict := range append(report.Images, report.Files...) {
		fmt.Println(verdict.Ref, "is whole")
	}
	// Output:
	// quay.io/acme/app:v1 is whole
	// the chart web 1.0.0 is whole
	// notes.txt is whole
}

func ExampleParseFile() {
	file := mirror.ParseFile("https://example.com/rhcos.iso#name=boot/os.iso")
	fmt.Println(file.Source, "as", file.Name)
	// Output: https://example.com/rhcos.iso as boot/os.iso
}
