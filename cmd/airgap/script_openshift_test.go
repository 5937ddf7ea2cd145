package main

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/airgap-tools/airgap/internal/oci"
	"github.com/airgap-tools/airgap/internal/oci/ocitest"
	"github.com/airgap-tools/airgap/internal/registrytest"
	"github.com/airgap-tools/airgap/mirror/record"
)

// signatureStores are the ways in which a store of release signatures may behave.
var signatureStores = map[string]http.HandlerFunc{
	"signed": serveTwoSignatures,
	"empty":  http.NotFound,
	"portal": func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<html>Please log in</html>")
	},
	"failing": func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	},
	"silent": func(_ http.ResponseWriter, r *http.Request) {
		<-r.Context().Done()
	},
}

// serveTwoSignatures has two for any payload. They begin as an OpenPGP message does.
func serveTwoSignatures(w http.ResponseWriter, r *http.Request) {
	const compressedPacket = "\xa3"
	name := path.Base(r.URL.Path)
	exists := name == "signature-1" || name == "signature-2"
	if !exists || !strings.HasPrefix(r.URL.Path, "/sha256=") {
		http.NotFound(w, r)
		return
	}
	_, _ = io.WriteString(w, compressedPacket+name)
}

// store NAME KIND starts a signature store, whose URL is $NAME. KIND is a key of signatureStores.
func startSignatureStore(ts *testscript.TestScript, _ bool, args []string) {
	handler, ok := signatureStores[args[1]]
	if !ok {
		ts.Fatalf("no kind of store is called %s", args[1])
	}
	server := httptest.NewServer(handler)
	ts.Defer(server.Close)
	ts.Setenv(args[0], server.URL)
}

// release NAME [FLAG...] PAYLOAD VERSION seeds a release with the members cli, etcd and pod. $PAYLOAD is its
// digest and $PAYLOAD_HEX that without "sha256:"; $POD is the digest of that member.
func seedRelease(ts *testscript.TestScript, _ bool, args []string) {
	const usualContent = "quay.io/openshift-release-dev/ocp-v4.0-art-dev"
	release := registrytest.Release{Members: []string{"cli", "etcd", "pod"}}
	flags := flag.NewFlagSet("release", flag.ContinueOnError)
	flags.Func("platforms", "A,B", setList(&release.Platforms))
	flags.StringVar(&release.Content, "content", usualContent, "the members' repository")
	ts.Check(flags.Parse(args[1:]))
	release.Version = flags.Arg(1)

	digest, members, err := registryNamed(ts, args[0]).SeedRelease(flags.Arg(0), release)
	ts.Check(err)
	ts.Setenv("PAYLOAD", digest)
	ts.Setenv("PAYLOAD_HEX", strings.TrimPrefix(digest, "sha256:"))
	ts.Setenv("POD", strings.TrimPrefix(members["pod"], release.Content+"@"))
}

// catalog NAME [FLAG...] REF FILE seeds the registrytest.Catalog that FILE describes, and its operators' images.
// $DIGEST is its digest.
func seedCatalog(ts *testscript.TestScript, _ bool, args []string) {
	var platforms []string
	flags := flag.NewFlagSet("catalog", flag.ContinueOnError)
	flags.Func("platforms", "A,B: make an index", setList(&platforms))
	filesOnly := flags.Bool("files-only", false, "give it no command")
	ts.Check(flags.Parse(args[1:]))
	registry := registryNamed(ts, args[0])
	description := ts.ReadFile(flags.Arg(1))
	for line := range strings.Lines(description) {
		words := strings.Fields(line)
		_, err := registry.Seed(registrytest.OperatorImage(words[0], words[2]), registrytest.Image{})
		ts.Check(err)
	}
	image := registrytest.Catalog(description)
	image.Platforms = platforms
	image.Attested = true
	if *filesOnly {
		image.Command = nil
	}
	digest, err := registry.Seed(flags.Arg(0), image)
	ts.Check(err)
	ts.Setenv("DIGEST", digest)
}

// layout FOLDER FILE writes the registrytest.Catalog that FILE describes as an OCI layout.
func writeCatalogLayout(ts *testscript.TestScript, _ bool, args []string) {
	images := ocitest.New("any")
	config := fmt.Sprintf(`{"os": "linux", "architecture": "amd64", "config": {"Labels": {%q: "/configs"}}}`,
		record.CatalogLabel)
	files := registrytest.Layer{Files: registrytest.CatalogFiles(ts.ReadFile(args[1]))}
	manifest, err := oci.NewArtifact(
		images.Add(v1.MediaTypeImageConfig, []byte(config)),
		images.Add(v1.MediaTypeImageLayerGzip, files.Bytes()))
	ts.Check(err)
	ts.Check(images.WriteLayout(ts.MkAbs(args[0]), images.Add(manifest.MediaType, manifest.Raw)))
}

// updates NAME FILE starts an update service, whose URL is $NAME. See registrytest.UpdateService for the file, which
// is read for each request.
func startUpdateService(ts *testscript.TestScript, _ bool, args []string) {
	path := ts.MkAbs(args[1])
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		description, _ := os.ReadFile(path) // with none, no channel is known
		registrytest.UpdateService(description).ServeHTTP(w, r)
	}))
	ts.Defer(server.Close)
	ts.Setenv(args[0], server.URL+"/graph")
}

// tgz FILE NAME... packs some of the script's files.
func packFiles(ts *testscript.TestScript, _ bool, args []string) {
	files := map[string]string{}
	for _, name := range args[1:] {
		files[name] = ts.ReadFile(name)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), registrytest.Layer{Files: files}.Bytes(), 0o644))
}
