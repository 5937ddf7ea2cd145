//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

const (
	kb = 1_000
	mb = 1_000_000
)

// workload describes a set of images. Its random sizes are the same in every run.
type workload struct {
	name   string
	images int
	layers func(image int, random *rand.Rand) []registrytest.Layer
}

var (
	// cluster is like a Kubernetes install: 30 images on a few shared bases, one with a layer of 400 MB.
	cluster = workload{name: "cluster", images: 30, layers: clusterLayers}
	// many is like a release payload: small images that share most of their layers.
	many         = workload{name: "many", images: 200, layers: payloadLayers}
	manyTimesTen = workload{name: "many x10", images: 2000, layers: payloadLayers}
)

func clusterLayers(image int, random *rand.Rand) []registrytest.Layer {
	const largestImage = 14
	baseSizes := []int{30 * mb, 50 * mb, 80 * mb}
	runtimeSizes := []int{60 * mb, 40 * mb}
	base := image % len(baseSizes)
	runtime := image % len(runtimeSizes)
	ownSize := 5*mb + random.IntN(45*mb)
	if image == largestImage {
		ownSize = 400 * mb
	}
	return []registrytest.Layer{
		layer("base", base, baseSizes[base]),
		layer("runtime", runtime, runtimeSizes[runtime]),
		layer("own", image, ownSize),
		layer("settings", image, 4*kb),
	}
}

func payloadLayers(image int, random *rand.Rand) []registrytest.Layer {
	const bases, runtimes = 4, 20
	return []registrytest.Layer{
		layer("base", image%bases, 5*mb),
		layer("runtime", image%runtimes, mb),
		layer("own", image, 100*kb+random.IntN(400*kb)),
	}
}

// layer is shared by the images that give it the same kind and number.
func layer(kind string, number, size int) registrytest.Layer {
	return registrytest.Layer{Seed: fmt.Sprint(kind, number), Size: size}
}

// upstream is a running docker-registry that holds a workload.
type upstream struct {
	name   string
	server *server
	store  *registrytest.Registry // fills the folder that the server reads
	paths  []string               // of the images, which all have the tag v1
}

// with runs use while a registry holds the workload.
func (w workload) with(use func(*upstream)) {
	u := &upstream{name: w.name, store: must(registrytest.Start(registrytest.Options{}))}
	defer u.store.Close()
	random := rand.New(rand.NewPCG(1, 2))
	for image := range w.images {
		path := fmt.Sprintf("bench/app%04d", image)
		must(u.store.Push(path, "v1", registrytest.Image{Layers: w.layers(image, random)}))
		u.paths = append(u.paths, path)
	}
	u.server = startDockerRegistry(u.store.Dir)
	defer u.server.stop()
	use(u)
}

// writeList writes the input of bundleCommand, with the images at a host.
func (u *upstream) writeList(host string) {
	u.writeLines("list", host+"/{path}:v1")
}

// writeLines writes a file with a line for each image, in which {path} stands for its path.
func (u *upstream) writeLines(file, line string) {
	var lines strings.Builder
	for _, path := range u.paths {
		lines.WriteString(strings.ReplaceAll(line, "{path}", path) + "\n")
	}
	check(os.WriteFile(file, []byte(lines.String()), 0o600))
}
