package main

import (
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/airgap-tools/airgap/internal/registrytest"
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
