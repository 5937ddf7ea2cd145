package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/airgap-tools/airgap/internal/registrytest"
)

// registries holds the running registries by host.
var registries sync.Map

func registryNamed(ts *testscript.TestScript, name string) *registrytest.Registry {
	registry, ok := registries.Load(ts.Getenv(name))
	if !ok {
		ts.Fatalf("no registry called %s", name)
	}
	return registry.(*registrytest.Registry)
}

// registry NAME [tls] [basic|token] [sparse] starts a registry. $NAME is its host, $NAME_CA its CA file
// and $NAME_AUTH a file with its login.
func startRegistry(ts *testscript.TestScript, _ bool, args []string) {
	options := registrytest.Options{TLS: slices.Contains(args, "tls"), Sparse: slices.Contains(args, "sparse")}
	for _, auth := range []registrytest.Auth{registrytest.Basic, registrytest.Token} {
		if slices.Contains(args, string(auth)) {
			options.Auth = auth
		}
	}
	registry, err := registrytest.Start(options)
	ts.Check(err)
	registries.Store(registry.Host, registry)
	ts.Defer(func() {
		registries.Delete(registry.Host)
		registry.Close()
	})
	ts.Setenv(args[0], registry.Host)
	ts.Setenv(args[0]+"_CA", registry.CAFile)
	ts.Setenv(args[0]+"_AUTH", registry.AuthFile)
}

// seed NAME [FLAG...] REF... pushes stand-ins where --source-mirror '*='$NAME finds them, which is also where
// `load --registry $NAME` puts them. $DIGEST is the digest of the last one.
func seed(ts *testscript.TestScript, _ bool, args []string) {
	image := registrytest.Image{Labels: map[string]string{}}
	layer := registrytest.Layer{Files: map[string]string{}}
	flags := flag.NewFlagSet("seed", flag.ContinueOnError)
	flags.Func("platforms", "A,B: make an index", setList(&image.Platforms))
	flags.BoolVar(&image.Single, "single", false, "one manifest for the one platform")
	flags.BoolVar(&image.Docker, "docker", false, "Docker's media types")
	flags.BoolVar(&image.Attested, "attested", false, "BuildKit's attestations in the index")
	flags.StringVar(&image.Salt, "salt", "", "make another image of the same name")
	flags.IntVar(&layer.Size, "size", 0, "bytes of random data in the layer")
	flags.Func("file", "PATH=FILE: put the script's FILE in the layer", func(pair string) error {
		path, file, _ := strings.Cut(pair, "=")
		layer.Files[path] = ts.ReadFile(file)
		return nil
	})
	flags.Func("label", "KEY=VALUE", func(pair string) error {
		key, value, _ := strings.Cut(pair, "=")
		image.Labels[key] = value
		return nil
	})
	variable := flags.String("env", "DIGEST", "the variable that gets the digest")
	ts.Check(flags.Parse(args[1:]))

	for _, name := range flags.Args() {
		layer.Seed = name + image.Salt
		if layer.Size > 0 || len(layer.Files) > 0 {
			image.Layers = []registrytest.Layer{layer}
		}
		digest, err := registryNamed(ts, args[0]).Seed(name, image)
		ts.Check(err)
		ts.Setenv(*variable, digest)
	}
}

// sign NAME REPOSITORY DIGEST pushes a stand-in for cosign's signature of an image.
func signImage(ts *testscript.TestScript, _ bool, args []string) {
	tag := strings.Replace(args[2], ":", "-", 1) + ".sig"
	_, err := registryNamed(ts, args[0]).Push(args[1], tag, registrytest.Image{Salt: tag})
	ts.Check(err)
}

// setList is for a flag whose value is a list with commas.
func setList(list *[]string) func(string) error {
	return func(value string) error {
		*list = strings.Split(value, ",")
		return nil
	}
}

// [!] digest NAME REPOSITORY TAG|DIGEST [WANT] checks that the registry has a manifest, and its digest.
func wantDigest(ts *testscript.TestScript, negate bool, args []string) {
	got := registryNamed(ts, args[0]).Digest(args[1], args[2])
	matches := got != ""
	if len(args) > 3 && got != args[3] {
		matches = false
	}
	if matches == negate {
		ts.Fatalf("%s %s has the digest %q", args[1], args[2], got)
	}
}

// requests NAME prints the requests that the registry has had since the last time.
func printRequests(ts *testscript.TestScript, _ bool, args []string) {
	out := ts.Stdout() // this clears the last command's output, even if there has been no request
	for _, request := range registryNamed(ts, args[0]).Requests() {
		fmt.Fprintln(out, request)
	}
}

// collect NAME REPOSITORY TAG deletes an index's first child, as a registry's clean-up may. $CHILD is its digest.
func deleteFirstChild(ts *testscript.TestScript, _ bool, args []string) {
	registry := registryNamed(ts, args[0])
	raw, _ := registry.Manifest(args[1], args[2])
	var index v1.Index
	ts.Check(json.Unmarshal(raw, &index))
	child := index.Manifests[0].Digest.String()
	ts.Setenv("CHILD", child)
	registry.Do(http.MethodDelete, "/v2/"+args[1]+"/manifests/"+child, "", nil)
}
