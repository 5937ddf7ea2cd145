//go:build linux

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	"github.com/opencontainers/go-digest"
)

// largeSize is past the 8 GiB that a plain tar header can state, and is no whole number of blocks.
const largeSize int64 = 8<<30 + 12345

// measureLargeBlob moves a blob that is too long for a plain tar header.
func measureLargeBlob() {
	blob := make(repeated, mb)
	must(rand.NewChaCha8([32]byte{}).Read(blob))
	sum := must(digest.FromReader(io.NewSectionReader(blob, 0, largeSize)))
	source := httptest.NewServer(largeImageRegistry(blob, sum))
	defer source.Close()

	results := newTable()
	image := source.Listener.Addr().String() + "/bench/large:v1"
	results.add("bundle", run("$AIRGAP bundle --image %s --no-signatures -o b.tar", image))
	run("tar -tvf b.tar | grep ' %d .*%s'", largeSize, sum.Encoded())
	results.add("verify", run("$AIRGAP verify b.tar"))
	// This one registry is on disk, since the blob may not fit in memory.
	withSite(must(os.Getwd()), near, func(site *link) {
		results.add("load", run(loadCommand, site.host))
	})
	run("rm b.tar")
	results.print("8 GiB near")
}

// largeImageRegistry serves one image, whose one layer is the blob, under any name.
func largeImageRegistry(blob io.ReaderAt, sum digest.Digest) http.Handler {
	const config = "{}"
	manifest := fmt.Sprintf(`{"schemaVersion":2,"mediaType":"application/vnd.oci.image.manifest.v1+json",`+
		`"config":{"mediaType":"application/vnd.oci.empty.v1+json","digest":%q,"size":%d},`+
		`"layers":[{"mediaType":"application/octet-stream","digest":%q,"size":%d}]}`,
		digest.FromString(config), len(config), sum, largeSize)
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var content io.ReadSeeker
		switch {
		case strings.HasSuffix(request.URL.Path, sum.String()):
			content = io.NewSectionReader(blob, 0, largeSize)
		case strings.Contains(request.URL.Path, "/manifests/"):
			content = strings.NewReader(manifest)
		default:
			content = strings.NewReader(config)
		}
		http.ServeContent(w, request, "", time.Time{}, content)
	})
}

// repeated reads as an endless run of its bytes.
type repeated []byte

func (r repeated) ReadAt(p []byte, offset int64) (int, error) {
	n := 0
	for n < len(p) {
		start := (offset + int64(n)) % int64(len(r))
		n += copy(p[n:], r[start:])
	}
	return n, nil
}
